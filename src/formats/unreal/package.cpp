#include "formats/unreal/package.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/decode_text.h"
#include "core/limits.h"

namespace smelt::unreal {
namespace {

constexpr uint32_t kMagic = 0x9E2A83C1;
constexpr uint32_t kCookedFlags = 0x80000000 | 0x200;
constexpr uint32_t kWithoutEditorData = 0x80000000;
constexpr size_t kLongestName = 4096;

struct TableSpan {
  uint32_t count = 0;
  uint32_t offset = 0;
};

struct Summary {
  uint32_t headerSize = 0;
  uint32_t flags = 0;
  TableSpan names;
  TableSpan exports;
  TableSpan imports;
  uint32_t registry = 0;
};

void readVersions(Archive& in, Versions& versions) {
  if (in.remaining() < sizeof(kMagic) || in.read<uint32_t>() != kMagic) {
    throw Error("unreal.not-a-package", "is not a package of the Unreal editor",
                "Files taken out of a shipped game hold no source data. Use those of the project's Content folder.");
  }
  versions.legacy = in.read<int32_t>();
  if (versions.hasUe3Version()) in.skip(4);
  versions.ue4 = in.read<int32_t>();
  if (versions.hasUe5Version()) versions.ue5 = in.read<int32_t>();
  in.skip(4);  // the licensee's
}

void readUpToEngine(Archive& in, Package& package, Summary& summary) {
  Versions& versions = package.versions;
  if (versions.hasSavedHash()) {
    in.skip(20);
    summary.headerSize = in.read<uint32_t>();
  }
  for (size_t left = in.count(sizeof(Guid) + 4); left > 0; --left) {
    const auto key = in.read<Guid>();
    versions.custom[key] = in.read<int32_t>();
    if (!versions.hasPlainCustomVersions()) in.string();
  }
  if (!versions.hasSavedHash()) summary.headerSize = in.read<uint32_t>();
  package.path = in.string();
  if (!package.path.starts_with('/')) package.path.clear();
  summary.flags = in.read<uint32_t>();
  const bool forEditor = !(summary.flags & kWithoutEditorData);
  summary.names = in.read<TableSpan>();
  if (versions.hasSoftObjectPaths()) {
    package.softPathCount = in.read<uint32_t>();
    package.softPathStart = in.read<uint32_t>();
  }
  if (versions.hasLocalizationId() && forEditor) in.string();
  if (versions.hasGatherableText()) in.skip(8);
  summary.exports = in.read<TableSpan>();
  summary.imports = in.read<TableSpan>();
  if (versions.hasVerseCells()) in.skip(16);
  if (versions.hasMetaDataOffset()) in.skip(4);
  in.skip(12);  // dependencies and soft references
  if (versions.hasSearchableNames()) in.skip(4);
  in.skip(4);  // thumbnails
  if (versions.hasTypeHierarchies()) in.skip(8);
  if (!versions.hasSavedHash()) in.skip(sizeof(Guid));
  if (versions.hasPersistentGuid() && forEditor) in.skip(sizeof(Guid));
  if (versions.hasOwnerGuid() && forEditor) in.skip(sizeof(Guid));
  in.take(in.count(8), 8);  // generations

  const auto [major, minor, patch] = in.read<std::array<uint16_t, 3>>();
  in.skip(4);
  in.string();
  if (major == 4 || major == 5) package.engine = fmt::format("{}.{}.{}", major, minor, patch);
}

// A cooked package leaves its engine out, and a future one may keep it elsewhere.
std::string engineOf(const Package& package) {
  if (!package.engine.empty()) return package.engine;
  const Versions& versions = package.versions;
  if (!versions.hasUe5Version()) return versions.legacy < 0 ? "4" : "3 or older";
  if (!versions.isUnversioned()) return fmt::format("5 (package version {})", versions.ue5);
  return versions.legacy == -8 ? "5.0 to 5.5" : "5.6 or later";
}

Summary readSummary(Archive& in, Package& package) {
  Summary summary;
  const Versions& versions = package.versions;
  readVersions(in, package.versions);
  try {
    if (!versions.isUnversioned()) readUpToEngine(in, package, summary);
  } catch (const Error&) {
    if (versions.isReadable()) throw;
  }
  if (versions.isUnversioned() || (summary.flags & kCookedFlags)) {
    throw Error("unreal.cooked",
                fmt::format("is a cooked{} package of Unreal Engine {}, which holds no source data",
                            versions.isUnversioned() ? ", unversioned" : "", engineOf(package)),
                "Use the file from the project's Content folder.");
  }
  if (!versions.isReadable()) {
    throw Error("unreal.version",
                fmt::format("was saved by Unreal Engine {}{}, and smelt reads 4.4 to 5.8", engineOf(package),
                            package.engine == "5.0.0" ? " Early Access" : ""),
                versions.ue5 < 1003 ? "Open it in one of those and save it again, or export it as FBX."
                                    : "Export it from the editor as FBX or glTF.");
  }
  package.engine = engineOf(package);
  if (versions.hasCompatibleEngine()) {
    in.skip(10);
    in.string();
  }
  in.skip(4);
  if (in.read<uint32_t>() != 0) throw damaged("it claims to be compressed as a whole");
  in.skip(4);
  for (size_t left = in.count(4); left > 0; --left) in.string();
  if (versions.hasTextureAllocations()) in.skip(4);
  summary.registry = in.read<uint32_t>();
  package.bulkStart = in.read<uint64_t>();
  if (versions.isUe4()) return summary;
  in.skip(4);
  in.take(in.count(4), 4);  // chunk ids
  in.skip(12);
  package.trailerStart = in.read<int64_t>();
  return summary;
}

size_t enter(Archive& in, const TableSpan& table, size_t leastRowSize, std::string_view what) {
  const size_t size = in.position() + in.remaining();
  if (table.offset > size || table.count > (size - table.offset) / leastRowSize) {
    throw damaged(
        fmt::format("its table of {} {} at byte {} lies outside its header", table.count, what, table.offset));
  }
  in.seek(table.offset);
  return table.count;
}

Export readExport(Archive& in, uint64_t fileSize) {
  const Versions& versions = in.package().versions;
  Export object{.type = in.read<ObjectRef>(), .baseClass = in.read<ObjectRef>()};
  const Import* type = in.package().importAt(object.type);
  object.className = type ? type->name : "Object";
  if (versions.hasTemplates()) in.skip(4);
  object.outer = in.read<ObjectRef>();
  object.name = in.name();
  in.skip(4);
  object.size = versions.hasWideExportSizes() ? in.read<uint64_t>() : in.read<uint32_t>();
  object.offset = versions.hasWideExportSizes() ? in.read<uint64_t>() : in.read<uint32_t>();
  in.skip(20 + (versions.hasExportGuid() ? sizeof(Guid) : 0) + (versions.hasInheritedFlag() ? 4 : 0));
  object.isAsset = versions.hasAssetFlag() && in.flag();
  in.skip(4 * !versions.isUe4() + 20 * versions.hasPreloadDependencies() + 16 * versions.hasScriptOffsets());
  if (object.offset > fileSize || object.size > fileSize - object.offset) {
    throw Error("unreal.truncated",
                fmt::format("the file has {} bytes, but its object \"{}\" claims {} from byte {}", fileSize,
                            object.name, object.size, object.offset),
                "The file is cut short or damaged. Copy it again.");
  }
  return object;
}

void readTags(Archive& in, Package& package) {
  if (package.versions.hasDependencyOffset()) in.skip(8);
  const std::string& name = package.asset().name;
  for (size_t objects = in.count(12); objects > 0; --objects) {
    const bool wanted = in.string() == name;
    in.string();
    for (size_t tags = in.count(8); tags > 0; --tags) {
      std::string key = in.string();
      std::string value = in.string();
      if (wanted) package.tags.emplace(std::move(key), std::move(value));
    }
  }
}

}  // namespace

Error damaged(std::string cause) {
  return {"unreal.damaged", std::move(cause), "The package is damaged. Copy it again, or save it again in the editor."};
}

size_t Archive::count(size_t leastItemSize) {
  const auto items = read<int32_t>();
  if (items < 0) throw damaged(fmt::format("an array claims {} items", items));
  ByteReader(*this).take(items, leastItemSize);
  return items;
}

std::string Archive::string() {
  const int64_t length = read<int32_t>();
  std::u16string units;
  if (length >= 0) {
    const ByteView latin1 = take(length);
    if (std::ranges::all_of(latin1, [](uint8_t c) { return c < 128; }))
      return std::string(asText(latin1).substr(0, asText(latin1).find('\0')));
    units.assign(latin1.begin(), latin1.end());
  } else {
    const std::vector<char16_t> wide = readArray<char16_t>(-length);
    units.assign(wide.begin(), wide.end());
  }
  if (auto text = toUtf8(bytesOf(units.substr(0, units.find(u'\0'))), "UTF-16LE")) return std::move(*text);
  throw damaged("it holds text that is not UTF-16");
}

std::string Archive::name() {
  const auto [index, number] = read<std::array<uint32_t, 2>>();
  if (index >= package_->names.size())
    throw damaged(fmt::format("it refers to name {}, and has {}", index, package_->names.size()));
  return number ? fmt::format("{}_{}", package_->names[index], number - 1) : package_->names[index];
}

std::string Archive::softPackage() {
  if (package_->softPathCount == 0) {
    const std::string path = package_->versions.hasNamedSoftPaths() ? name() : string();
    return path.substr(0, path.find('.'));
  }
  const auto index = read<uint32_t>();
  if (index >= package_->softPathCount) throw damaged("it refers to a path that it does not list");
  Archive table(*package_->bytes, *package_);
  table.seek(package_->softPathStart);
  for (uint32_t row = 0; row < index; ++row) {
    table.skip(16);
    table.string();
  }
  return table.name();
}

const Export& Package::asset() const {
  // A rename within the package leaves a redirector beside the asset, and a map's script counts as an asset too.
  const auto rank = [](const Export& object) {
    return std::tuple(object.outer == 0 && object.className != "MetaData", object.className != "ObjectRedirector",
                      object.className == "World", object.isAsset);
  };
  return *std::ranges::max_element(exports, {}, rank);
}

const Export* Package::exportOfClass(std::string_view className) const {
  const auto found = std::ranges::find(exports, className, &Export::className);
  return found == exports.end() ? nullptr : &*found;
}

const Export* Package::exportAt(ObjectRef ref) const {
  return ref > 0 && ref <= std::ssize(exports) ? &exports[ref - 1] : nullptr;
}

const Import* Package::importAt(ObjectRef ref) const {
  const int64_t index = -int64_t{ref} - 1;
  return index >= 0 && index < std::ssize(imports) ? &imports[index] : nullptr;
}

std::string Package::packageOf(ObjectRef ref) const {
  const Import* import = importAt(ref);
  for (size_t depth = 0; import && depth < limits::kNesting; ++depth) {
    if (import->outer == 0) return import->name;
    import = importAt(import->outer);
  }
  return {};
}

size_t headerSizeOf(ByteView start) {
  Package package;
  Archive in(start, package);
  return readSummary(in, package).headerSize;
}

Package readPackageHeader(SharedBytes start, uint64_t fileSize) {
  Package package{std::move(start)};
  Archive whole(*package.bytes, package);
  const Summary summary = readSummary(whole, package);
  whole.seek(0);
  Archive in(whole.take(summary.headerSize), package);

  for (size_t left = enter(in, summary.names, 4, "names"); left > 0; --left) {
    if (package.names.emplace_back(in.string()).size() > kLongestName) throw damaged("a name is far too long");
    if (package.versions.hasNameHashes()) in.skip(4);
  }
  for (size_t left = enter(in, summary.imports, 28, "imports"); left > 0; --left) {
    in.skip(8);
    Import& import = package.imports.emplace_back(Import{in.name()});
    import.outer = in.read<ObjectRef>();
    import.name = in.name();
    in.skip(8 * package.versions.hasImportPackage() + 4 * !package.versions.isUe4());
  }
  for (size_t left = enter(in, summary.exports, 64, "exports"); left > 0; --left)
    package.exports.push_back(readExport(in, fileSize));
  if (package.exports.empty()) throw damaged("it holds no object");
  if (summary.registry != 0) {
    enter(in, {1, summary.registry}, 4, "asset record");
    readTags(in, package);
  }
  if (package.bulkStart > fileSize) {
    throw damaged(fmt::format("the file has {} bytes, but its bulk data starts at {}", fileSize, package.bulkStart));
  }
  return package;
}

Package readPackage(SharedBytes bytes) {
  const size_t size = bytes->size();
  return readPackageHeader(std::move(bytes), size);
}

}  // namespace smelt::unreal
