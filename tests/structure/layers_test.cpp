#include <regex>
#include <sstream>

#include "core/text.h"
#include "support/workspace.h"

namespace smelt {
namespace {

std::string textOf(const Path& path) { return std::string(asText(readFile(path))); }

std::vector<std::string> matches(const std::string& text, const std::regex& pattern) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, 1), {}};
}

// "formats/gltf" for "formats/gltf/read.h", "core" for "platform/bytes.h".
std::string layerOf(const std::string& path) {
  return path.substr(
      0, path.find('/', path.starts_with("formats/") || path.starts_with("packs/") ? path.find('/') + 1 : 0));
}

int rowOf(const std::string& layer) {
  static const std::string cmake = textOf(test::checkout() / "cmake/Layers.cmake");
  static const auto rows = matches(cmake.substr(0, cmake.find(')')), std::regex("\"(.+)\""));
  for (size_t row = 0; row < rows.size(); ++row) {
    std::istringstream globs(rows[row]);
    for (std::string glob; globs >> glob;) {
      if (matchesGlob(glob, layer)) return static_cast<int>(row);
    }
  }
  return -1;
}

template <class Visit>
void forEachSource(Visit visit) {
  const Path src = test::checkout() / "src";
  for (const Path& path : test::filesBelow(src)) {
    if (path.extension() == ".h" || path.extension() == ".cpp") visit(path.relativeTo(src), textOf(path));
  }
}

TEST(Layers, AFolderIncludesOnlyItselfAndLowerRows) {
  const std::regex include("#include \"(.+)\"");
  forEachSource([&](const std::string& file, const std::string& text) {
    const std::string layer = layerOf(file);
    ASSERT_GE(rowOf(layer), 0) << file;
    for (const std::string& included : matches(text, include)) {
      const std::string used = layerOf(included);
      EXPECT_TRUE(used == layer || used == "hwy" || used == "smelt" || (rowOf(used) >= 0 && rowOf(used) < rowOf(layer)))
          << file << " includes " << included;
    }
  });
}

TEST(Layers, OnlyPlatformKnowsTheOperatingSystem) {
  // The standard library's headers have no extension, so a bare "name.h" is the system's unless a library owns it.
  const std::regex include("#include <(.+)>");
  const std::regex system("(sys|linux|arpa|net|netinet|mach)/.*|[a-z_0-9]+\\.h|filesystem|csignal");
  const std::regex library(
      "(astcenc|ebur128|hb|httplib|opus_multistream|tinyexr|iconv|jerror|jpeglib|lauxlib|lcms2|libdeflate|lua|lualib|"
      "meshoptimizer|"
      "spng|sqlite3|stb_[a-z_]+|tiffio|utf8proc|xxhash|yaml|zlib|zstd)\\.h");
  forEachSource([&](const std::string& file, const std::string& text) {
    if (layerOf(file) == "platform") return;
    EXPECT_EQ(text.find("/proc/"), text.npos) << file;
    for (const std::string& header : matches(text, include))
      EXPECT_TRUE(!std::regex_match(header, system) || std::regex_match(header, library)) << file << ": " << header;
  });
}

TEST(Layers, HeadersKeepSlowLibrariesOut) {
  const std::regex slow("#include [<\"](nlohmann/json.hpp|core/json.h|CLI/|Eigen/|httplib)");
  forEachSource([&](const std::string& file, const std::string& text) {
    if (!file.ends_with(".h") || file == "core/json.h" || file == "platform/node/host.h") return;
    EXPECT_FALSE(std::regex_search(text, slow)) << file;
  });
}

}  // namespace
}  // namespace smelt
