// What the name of a file says of a sky.
#include <algorithm>

#include <fmt/core.h>

#include "core/text.h"
#include "core/words.h"
#include "sky/bake.h"

namespace smelt {
namespace {

using FaceWords = std::array<std::string_view, kCubeFaces>;

// Conventions that share a word for a face are tried together.
constexpr std::array<FaceWords, 5> kFaceWords{{{"posx", "negx", "posy", "negy", "posz", "negz"},
                                               {"px", "nx", "py", "ny", "pz", "nz"},
                                               {"+x", "-x", "+y", "-y", "+z", "-z"},
                                               {"right", "left", "top", "bottom", "front", "back"},
                                               {"right", "left", "up", "down", "front", "back"}}};

constexpr std::array<std::string_view, 18> kDataWords{
    "lm",    "normal", "normals",  "nor",       "nrm", "disp", "displacement", "height", "heightmap",
    "depth", "vat",    "position", "positions", "lut", "ao",   "flow",         "mask",   "roughness"};

}  // namespace

bool namesData(std::string_view name) {
  const auto tellsOfData = [](const std::string& word) { return std::ranges::count(kDataWords, word) > 0; };
  // Radiance files hold nothing but light.
  return toLower(name).find("lightmap") != name.npos ||
         (toLower(name).ends_with(".exr") && std::ranges::any_of(splitWords(name), tellsOfData));
}

std::vector<std::vector<std::string>> namesOfFaces(const std::string& name) {
  const size_t dot = std::min(name.rfind('.'), name.size());
  const std::string stem = toLower(name.substr(0, dot));
  std::vector<std::vector<std::string>> names;
  for (const FaceWords& words : kFaceWords) {
    const auto own = std::ranges::find_if(words, [&](std::string_view word) { return stem.ends_with(word); });
    if (own == words.end()) continue;
    names.resize(kCubeFaces);
    for (size_t face = 0; face < words.size(); ++face)
      names[face].push_back(name.substr(0, dot - own->size()).append(words[face]) + name.substr(dot));
  }
  return names;
}

std::vector<Path> findFaces(const Path& face, Files& files) {
  std::vector<Path> faces;
  for (const std::vector<std::string>& spellings : namesOfFaces(face.filename().text())) {
    std::optional<Path> found;
    for (size_t i = 0; i < spellings.size() && !found; ++i) found = files.find(face.parent(), spellings[i]);
    if (!found) throw Error("sky.layout", fmt::format("its face {} is missing", spellings[0]));
    faces.push_back(*found);
  }
  if (!faces.empty()) return faces;
  throw Error("sky.layout", "its name does not say which face of a sky it is",
              "End the six names in px, nx, py, ny, pz and nz, or in right, left, top, bottom, front and back.");
}

}  // namespace smelt
