#include "packs/unity/unpack.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "core/decode_text.h"
#include "core/text.h"
#include "packs/unity/assets.h"
#include "packs/unity/pattern.h"
#include "packs/unity/tar_reader.h"
#include "platform/file.h"
#include "platform/interrupts.h"
#include "platform/process.h"

namespace smelt::unity {
namespace {

constexpr size_t kMaxPathBytes = 4096;

// Empty if the path could lead out of the output folder, or is not one that a file system takes.
std::string safePath(std::string text) {
  text = withForwardSlashes(text);
  const Path path(text);
  const bool hasDrive = text.size() > 1 && text[1] == ':';
  const bool hasControls = std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
  if (path.isAbsolute() || hasDrive || hasControls || text.size() >= kMaxPathBytes ||
      std::ranges::count(path.steps(), ".."))
    return {};
  const std::string normal(trimmed(path.normal().text(), "/"));
  return normal == "." || normal == kIndexName ? "" : normal;
}

bool haveSameBytes(const Path& first, const Path& second) {
  if (stampOf(first).value_or(FileStamp()).size != stampOf(second).value_or(FileStamp()).size) return false;
  return stampOf(second) && sha256OfStream(streamOfFile(first)) == sha256OfStream(streamOfFile(second));
}

// The package has a folder for each GUID, and mostly names an asset's path only after its bytes. So those wait in a
// folder inside the output, and are renamed into place.
class Unpacker {
 public:
  Unpacker(const UnpackJob& job, Report& report)
      : job_(job),
        output_(
            job.output.value_or(Path(job.package).withExtension(Path(job.package).hasExtension() ? "" : "unpacked"))),
        waitingRoom_(output_ / fmt::format(".smelt-unpack-{}", processId())),
        report_(report) {
    for (const std::string& text : job.only) only_.push_back(patternOf(text, "--only"));
  }
  Unpacker(const Unpacker&) = delete;
  ~Unpacker() {
    if (!job_.list) removeFolderTree(waitingRoom_);
  }

  void run(const Progress& progress) {
    TarReader stream(job_.package);
    const uint64_t size = stampOf(job_.package).value_or(FileStamp()).size;
    bool whole = true;
    try {
      while (const std::optional<TarEntry> entry = stream.next()) {
        take(stream, *entry);
        progress(stream.position() >> 20, (size >> 20) + 1, "MiB");
      }
    } catch (const Error& error) {
      if (!error.code().starts_with("unity.")) throw;
      whole = false;
      report_.add(
          {Severity::Error, error.code(), job_.package,
           fmt::format("{} after {} of {}, and {} assets{}", error.message().text, formatBytes(stream.position()),
                       formatBytes(size), named_, last_.empty() ? "" : ", the last " + last_),
           "Download it again. The files before that point were written."});
    }
    if (whole && named_ == 0) throw Error("unity.not-a-package", "is an archive, but holds no Unity asset");
    finish(whole);
  }

 private:
  struct Asset {
    std::optional<std::string> path;  // empty if it is refused
    bool wanted = true;
    bool hasContent = false;
    uint64_t bytes = 0;
    std::vector<std::pair<Path, std::string_view>> waiting;  // each with the suffix that it gets
  };

  void take(TarReader& stream, const TarEntry& entry) {
    const Path name = Path(entry.path).normal();
    const std::string part = name.filename();
    if (entry.kind == TarEntry::Kind::Folder || (part != "asset" && part != "asset.meta" && part != "pathname")) return;
    Asset& asset = assets_[toLower(name.parent().filename().text())];
    if (entry.kind != TarEntry::Kind::File) {
      asset.hasContent = true;
      return report_.add({Severity::Error, "unity.link", job_.package,
                          fmt::format("skipped {}, which is a link and no file", name.text())});
    }
    if (part == "pathname") {
      if (!asset.path) setPath(stream.read().substr(0, kMaxPathBytes), asset);
    } else {
      if (asset.wanted && !job_.list) asset.waiting.emplace_back(spool(stream), part == "asset" ? "" : ".meta");
      asset.hasContent |= part == "asset";
      if (part == "asset") asset.bytes = entry.size;
    }
    if (!asset.path) return;
    for (const auto& [file, suffix] : std::exchange(asset.waiting, {})) {
      if (asset.wanted) report_.attempt(job_.package, [&] { place(file, *asset.path + std::string(suffix)); });
      removeFile(file);
    }
  }

  void setPath(std::string_view text, Asset& asset) {
    const std::string given(text.substr(0, text.find_first_of(std::string_view("\r\n\0", 3))));
    const std::string& path = asset.path.emplace(safePath(given));
    const auto matches = [&](const auto& pattern) { return RE2::PartialMatch(path, *pattern); };
    asset.wanted = !path.empty() && (only_.empty() || std::ranges::any_of(only_, matches));
    ++named_;
    last_ = path;
    if (path.empty()) refuse(given, "it is no path inside the output folder");
  }

  void refuse(const std::string& path, std::string_view cause) {
    report_.add(
        {Severity::Error, "unity.unsafe-path", job_.package, fmt::format("skipped \"{:.200}\": {}", path, cause)});
  }

  Path spool(TarReader& stream) {
    const Path path = waitingRoom_ / std::to_string(spooled_++);
    writeStream(path, [&](const ByteSink& write) {
      for (std::string_view chunk = stream.read(); !chunk.empty(); chunk = stream.read()) write(asBytes(chunk));
    });
    return path;
  }

  // A link that is in the output already must not lead a file out of it.
  bool staysInside(const std::string& path) {
    if (Files(output_).allows(output_ / path)) return true;
    refuse(path, "it would not land inside the output folder");
    return false;
  }

  void place(const Path& file, const std::string& path) {
    const Path target = output_ / path;
    if (!staysInside(path)) return;
    if (!job_.force && isTaken(target)) {
      if (!haveSameBytes(file, target)) kept_.push_back(path);
      return;
    }
    moveFile(file, target);
  }

  void writeIndex() {
    const Path file = output_ / kIndexName;
    const std::string old = stampOf(file) ? decodeText(readFile(file)) : "";
    const std::map<std::string, std::string> known = parseIndex(old);
    // New lines are only added, so what a user wrote there stays. Of two lines for one GUID, the later counts.
    std::string text = old.empty() || old.ends_with('\n') ? old : old + '\n';
    for (const auto& [guid, asset] : assets_) {
      const bool isGuid = !guid.empty() && guid.find_first_not_of("0123456789abcdef") == guid.npos;
      const auto listed = known.find(guid);
      if (isGuid && asset.path && !asset.path->empty() && (listed == known.end() || listed->second != *asset.path))
        text += fmt::format("{}\t{}\n", guid, *asset.path);
    }
    if (text != old || !stampOf(file)) writeFile(file, asBytes(text));
  }

  void finish(bool whole) {
    std::map<std::string, Metrics> listed;
    size_t files = 0;
    uint64_t bytes = 0;
    for (const auto& [guid, asset] : assets_) {
      if (!asset.path && whole)
        report_.add({Severity::Warning, "unity.no-path", job_.package,
                     fmt::format("skipped the asset {}, which has no path", guid)});
      if (!asset.path || !asset.wanted) continue;
      files += asset.hasContent;
      bytes += asset.bytes;
      if (job_.list && asset.hasContent)
        listed[*asset.path] = {{"path", *asset.path}, {"bytes", asset.bytes}, {"guid", guid}};
      if (!job_.list && !asset.hasContent && whole && staysInside(*asset.path))
        report_.attempt(job_.package, [&] { makeFolders(output_ / *asset.path); });
    }
    if (!only_.empty() && files == 0) report_.warn("unity.no-match", "no file of the package matches --only");
    if (!kept_.empty()) {
      report_.add({Severity::Error, "unity.exists", output_,
                   "left as they are the files that differ from the package's: " + listNames(kept_),
                   "Pass --force to replace them."});
    }
    for (auto& [path, row] : listed) report_.append("listed", std::move(row));
    if (!job_.list) {
      writeIndex();
      report_.set("output", output_.text());
    }
    report_.set("assets", named_);
    report_.set("files", files);
    report_.set("bytes", bytes);
  }

  const UnpackJob& job_;
  Path output_;
  InterruptDelay delay_;  // until the waiting room is removed
  Path waitingRoom_;
  Report& report_;
  std::vector<std::unique_ptr<RE2>> only_;
  std::map<std::string, Asset> assets_;  // by GUID
  std::vector<std::string> kept_;
  std::string last_;
  size_t named_ = 0;
  size_t spooled_ = 0;
};

}  // namespace

Settings declare(UnpackJob& job) {
  return {
      {.flag = "PACKAGE", .field = &job.package, .help = "A .unitypackage"},
      {.flag = "-o,--output DIR",
       .field = &job.output,
       .help = "Where the assets go [a folder named after the package]"},
      {.flag = "--only REGEX...", .field = &job.only, .help = "Only the assets whose path matches one of these"},
      {.flag = "--list", .field = &job.list, .help = "List the assets, and write nothing"},
      {.flag = "--force", .field = &job.force, .help = "Replace files that differ from the package's"},
  };
}

void unpack(const UnpackJob& job, const Progress& progress, Report& report) {
  Unpacker unpacker(job, report);
  inFile(job.package, [&] { unpacker.run(progress); });
}

}  // namespace smelt::unity
