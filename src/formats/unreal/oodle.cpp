#include "formats/unreal/oodle.h"

#include <algorithm>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "core/report.h"
#include "core/text.h"
#include "formats/unreal/package.h"
#include "platform/file_system.h"
#include "platform/process.h"

namespace smelt::unreal {
namespace {

using Decompress = intptr_t (*)(const void* packed, intptr_t packedSize, void* raw, intptr_t rawSize, int fuzzSafe,
                                int checkCrc, int verbosity, void* window, intptr_t windowSize, void* callback,
                                void* callbackData, void* scratch, intptr_t scratchSize, int threadPhase);

struct Library {
  Decompress decompress = nullptr;
  std::string file;
  std::string trouble;  // why there is none
};

// Where the releases of 5.x keep it.
constexpr std::string_view kInstallFolders[] = {
    "Engine/Binaries/ThirdParty/Oodle",
    "Engine/Source/Runtime/OodleDataCompression/Sdks",
    "Engine/Source/Programs/Shared/EpicGames.Oodle",
    "Engine/Binaries/DotNET/AutomationTool",
};
constexpr int kFolderDepth = 4;

#ifdef _WIN32
constexpr std::string_view kLibraryNames = "oo2core*win64.dll";
constexpr std::string_view kUsualName = "oo2core_9_win64.dll";
#else
constexpr std::string_view kLibraryNames = "lib{oo2core,ooz}*.so*";
constexpr std::string_view kUsualName = "liboo2corelinux64.so.9";
#endif

std::vector<FolderEntry> newestFirst(const Path& folder) {
  std::vector<FolderEntry> entries;
  ignoringErrors([&] { entries = listFolder(folder); });
  std::ranges::reverse(entries);
  return entries;
}

void addLibrariesBelow(const Path& folder, int depth, std::vector<Path>& found) {
  for (const FolderEntry& entry : newestFirst(folder)) {
    if (entry.isFolder && depth > 0) addLibrariesBelow(folder / entry.name, depth - 1, found);
    if (!entry.isFolder && matchesGlob(kLibraryNames, toLower(entry.name))) found.push_back(folder / entry.name);
  }
}

void addLibrariesAt(const Path& place, std::vector<Path>& found) {
  if (stampOf(place)) return found.push_back(place);
  addLibrariesBelow(place, 0, found);
  for (const std::string_view folder : kInstallFolders) addLibrariesBelow(place / folder, kFolderDepth, found);
}

std::vector<Path> usualLibraries() {
  std::vector<Path> found;
  std::vector<Path> parents{usesWindowsPaths() ? Path(environmentVariable("ProgramFiles")) / "Epic Games" : "/opt"};
  if (const Path home = homeFolder(); !home.empty()) {
    addLibrariesBelow(home / ".smelt/oodle", 0, found);
    parents.push_back(home);
  }
  for (const Path& parent : parents) {
    for (const FolderEntry& entry : newestFirst(parent)) {
      if (entry.isFolder && matchesGlob("{unreal,linux_unreal,ue_5,ue5}*", toLower(entry.name)))
        addLibrariesAt(parent / entry.name, found);
    }
  }
  return found;
}

Library load(const std::string& place) {
  std::vector<Path> candidates;
  if (place.empty()) candidates = usualLibraries();
  if (!place.empty()) addLibrariesAt(place, candidates);
  Library library{.trouble = place.empty() ? "no Oodle library was found" : "there is no Oodle library at " + place};
  for (const Path& file : candidates) {
    std::string failure;
    void* entry = findInLibrary(absolutePath(file), "OodleLZ_Decompress", failure);
    if (entry) return {reinterpret_cast<Decompress>(entry), file};
    library.trouble = fmt::format("the library does not load: {}", failure);
  }
  return library;
}

const Library& libraryAt(const std::optional<std::string>& given) {
  static std::mutex mutex;
  static std::map<std::string, Library> loaded;
  const std::string place = given.value_or(environmentVariable("SMELT_OODLE"));
  const std::lock_guard lock(mutex);
  const auto found = loaded.find(place);
  return found != loaded.end() ? found->second : loaded[place] = load(place);
}

}  // namespace

std::string Oodle::file() const { return libraryAt(place_).file; }

std::string Oodle::whereabouts() {
  return fmt::format(
      "An Unreal 5 install has {} below {}. Name the install or the library with --oodle or "
      "SMELT_OODLE, or put the library in ~/.smelt/oodle.",
      kUsualName, kInstallFolders[2]);
}

void Oodle::require() const {
  const Library& library = libraryAt(place_);
  if (library.decompress) return;
  throw Error(std::string(kNoOodle), fmt::format("its data is packed with Oodle, and {}", library.trouble),
              whereabouts());
}

void Oodle::decompress(ByteView packed, std::span<uint8_t> raw) const {
  require();
  const Library& library = libraryAt(place_);
  // Decoders work in whole vectors, and may overrun either buffer by a few.
  constexpr size_t kSlack = 256;
  constexpr int kAllPhases = 3;
  Bytes from(packed.size() + kSlack);
  Bytes to(raw.size() + kSlack);
  std::ranges::copy(packed, from.begin());
  const intptr_t written = library.decompress(from.data(), std::ssize(packed), to.data(), std::ssize(raw), 1, 0, 0,
                                              nullptr, 0, nullptr, nullptr, nullptr, 0, kAllPhases);
  if (written != std::ssize(raw)) throw damaged("a block of its data does not unpack with Oodle");
  std::copy_n(to.begin(), raw.size(), raw.begin());
}

}  // namespace smelt::unreal
