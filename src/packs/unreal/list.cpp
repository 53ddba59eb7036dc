#include <algorithm>
#include <map>

#include "formats/unreal/clip.h"
#include "formats/unreal/oodle.h"
#include "packs/unreal/content.h"
#include "packs/unreal/inspect.h"
#include "packs/unreal/load.h"
#include "platform/file.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

using namespace unreal;

constexpr size_t kMaxClipsListed = 12;

constexpr std::string_view kConverts = "converts";
constexpr std::string_view kNeedsOodle = "needs Oodle";
constexpr std::string_view kCannot = "cannot";
constexpr std::string_view kPart = "part";  // of what converts, and nothing alone

struct Row {
  Path file;
  std::string name;
  std::string type;
  std::string engine;
  std::string path;  // as others name it
  std::string skeleton;
  std::string detail;
  std::string reason;
  std::string_view status = kCannot;
};

void addPackagesBelow(const Path& folder, const Path& below, std::vector<Row>& rows, Report& report) {
  std::vector<FolderEntry> entries;
  try {
    entries = listFolder(folder / below);
  } catch (const Error& error) {
    report.add({Severity::Warning, error.code(), folder / below, error.message().text});
  }
  for (const FolderEntry& entry : entries) {
    if (entry.name.starts_with('.')) continue;
    const Path name = below / entry.name;
    if (entry.isFolder && !entry.isLink) addPackagesBelow(folder, name, rows, report);
    if (!entry.isFolder && isUnrealPackage(name)) rows.push_back({folder / name, name});
  }
}

Package readHeader(const Path& file) {
  const File opened = File::toRead(file);
  Bytes start = opened.read(0, kSummaryBytes);
  rejectLfsPointer(start);
  const uint64_t size = std::min<uint64_t>(headerSizeOf(start), opened.size());
  if (size > start.size()) start = opened.read(0, size);
  return readPackageHeader(share(std::move(start)), opened.size());
}

std::string detailOf(const Package& package) {
  std::string detail(dataModelOf(package));
  for (const auto& [tag, unit] : {std::pair("Triangles", " triangles"),
                                  {"Bones", " bones"},
                                  {"Number of Keys", " keys"},
                                  {"NumFrames", " keys"},
                                  {"Dimensions", ""}}) {
    const auto found = package.tags.find(tag);
    if (found != package.tags.end()) detail += (detail.empty() ? "" : ", ") + found->second + unit;
  }
  return detail;
}

bool isPart(const Package& package) {
  const Export& asset = package.asset();
  return asset.className == "Skeleton" || asset.className == "Material" || asset.className == "ObjectRedirector" ||
         asset.className.ends_with("MaterialInstanceConstant") || asset.outer < 0;  // the last is a level's actor
}

void fill(Row& row, const UnrealOptions& options) {
  Report reading;
  reading.attempt({}, [&] {
    const Package package = readHeader(row.file);
    row.type = package.asset().className;
    row.engine = package.engine;
    row.path = package.path;
    if (row.type == "AnimSequence" || row.type == "SkeletalMesh") row.skeleton = skeletonPathOf(package);
    if (isUnrealModelClass(row.type) || row.type == "Texture2D") row.detail = detailOf(package);
    if (isPart(package)) {
      row.status = kPart;
    } else if (isUnrealModelClass(row.type) || row.type == "Texture2D") {
      Files files;
      checkUnrealPackage(row.file, files, options);
      row.status = kConverts;
    }
  });
  if (reading.has(kNoOodle)) {
    row.status = kNeedsOodle;
  } else if (reading.failed()) {
    row.reason = reading.messages()[0].text;
  }
}

// A skeleton from before 5.1 does not know its own path, so each takes that by which its clips and meshes find it.
void groupSkeletons(std::vector<Row>& rows) {
  std::map<Path, Row*> skeletons;
  for (Row& row : rows) {
    if (row.type != "Skeleton") continue;
    row.skeleton = row.path.empty() ? row.name : row.path;
    skeletons[absolutePath(row.file).normal()] = &row;
  }
  Files files;
  std::map<std::string, bool> found;
  for (const Row& row : rows) {
    if (row.type == "Skeleton" || row.skeleton.empty() || !found.emplace(row.skeleton, true).second) continue;
    ignoringErrors([&] {
      const std::optional<Path> file = Content(files, {}).find(row.skeleton, {row.file, {.path = row.path}});
      if (file && skeletons.contains(*file)) skeletons[*file]->skeleton = row.skeleton;
    });
  }
}

MetricList enginesOf(const std::vector<Row>& rows) {
  std::map<std::string, size_t> counts;
  for (const Row& row : rows) {
    if (!row.engine.empty()) ++counts[row.engine];
  }
  MetricList list;
  for (const auto& [engine, count] : counts) list.emplace_back(Metrics{{"engine", engine}, {"packages", count}});
  return list;
}

MetricList classesOf(const std::vector<Row>& rows) {
  std::map<std::string, std::map<std::string_view, size_t>> classes;
  for (const Row& row : rows) {
    if (!row.type.empty()) ++classes[row.type][row.status];
  }
  MetricList list;
  for (auto& [type, counts] : classes) {
    list.emplace_back(Metrics{{"class", type},
                              {"packages", counts[kConverts] + counts[kNeedsOodle] + counts[kCannot] + counts[kPart]},
                              {"convertible", counts[kConverts]},
                              {"needOodle", counts[kNeedsOodle]},
                              {"cannot", counts[kCannot]}});
  }
  return list;
}

}  // namespace

void listUnrealPack(const Path& folder, bool all, const UnrealOptions& options, Report& report) {
  std::vector<Row> rows;
  if (isFolder(folder)) {
    addPackagesBelow(folder, {}, rows, report);
  } else if (stampOf(folder)) {
    rows.push_back({folder, folder.filename()});
  } else {
    throw Error("file.missing", "there is no such file or folder").in(folder);
  }
  parallelFor(rows.size(), [&](size_t i) { fill(rows[i], options); });
  groupSkeletons(rows);

  std::map<std::string, std::map<std::string, size_t>> rigs;
  for (const Row& row : rows) {
    if (!row.skeleton.empty()) ++rigs[row.skeleton][row.type];
  }
  MetricList files;
  for (const Row& row : rows) {
    const bool crowded =
        row.type == "AnimSequence" && !row.skeleton.empty() && rigs[row.skeleton][row.type] > kMaxClipsListed;
    if (!all && row.reason.empty() && (crowded || !isUnrealModelClass(row.type))) continue;
    Metrics metrics{{"file", row.name}, {"class", row.type}, {"engine", row.engine}, {"status", row.status}};
    if (all) metrics.emplace_back("skeleton", row.skeleton);
    metrics.emplace_back("detail", row.detail);
    if (!row.reason.empty()) metrics.emplace_back("reason", row.reason);
    files.emplace_back(std::move(metrics));
  }
  const size_t unlisted = rows.size() - files.size();
  report.set("files", std::move(files));
  report.set("rigs", MetricList());
  for (auto& [skeleton, counts] : rigs) {
    report.append("rigs", Metrics{{"skeleton", skeleton},
                                  {"found", counts["Skeleton"] > 0},
                                  {"meshes", counts["SkeletalMesh"]},
                                  {"clips", counts["AnimSequence"]}});
  }
  report.set("classes", classesOf(rows));
  report.set("engines", enginesOf(rows));
  report.set("packages", rows.size());
  const auto countOf = [&](std::string_view status) { return std::ranges::count(rows, status, &Row::status); };
  report.set("convertible", countOf(kConverts));
  report.set("needOodle", countOf(kNeedsOodle));
  report.set("parts", countOf(kPart));
  report.set("cannot", countOf(kCannot));
  report.set("unreadable", std::ranges::count_if(rows, [](const Row& row) { return !row.reason.empty(); }));
  if (const auto count = countOf(kNeedsOodle)) {
    report.warn(std::string(kNoOodle),
                std::to_string(count) + " packages need Oodle, and no Oodle library could be loaded",
                Oodle::whereabouts());
  }
  if (unlisted)
    report.note("unreal.unlisted", std::to_string(unlisted) + " packages are only counted; --all lists them");
}

}  // namespace smelt
