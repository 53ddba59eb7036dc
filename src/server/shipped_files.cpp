#include "server/shipped_files.h"

#include "core/text.h"
#include "engine/ownership.h"
#include "platform/file.h"

namespace smelt::server {
namespace {

constexpr int kMaxOpenTries = 8;

std::string entityTag(const std::string& hash) { return '"' + hash + '"'; }

// The paths of the sources that may ship at `path`, told by the name alone, since it may not have been baked yet.
std::vector<std::string> possibleSourcesOf(const std::string& path) {
  std::vector<std::string> sources;
  if (!path.starts_with('/') || Path(path).normal().text() != path || path.find('\0') != path.npos) return sources;
  for (size_t end = path.size(); end > path.rfind('/') + 1; --end) {
    const std::string_view suffix = std::string_view(path).substr(end);
    if (suffix.empty() || suffix.starts_with('~') || suffix == ".processed.glb" ||
        (suffix.starts_with(".lod") && suffix.ends_with(".glb"))) {
      sources.push_back(path.substr(0, end));
    }
  }
  return sources;
}

struct Shipped {
  std::string file;
  OutputFolder::File row;
};

std::optional<Shipped> findShipped(LiveProject& live, const std::string& path) {
  std::optional<Shipped> shipped;
  live.engine().inspect([&](Engine& engine) {
    std::optional<OutputFolder::File> row = engine.output().find(path);
    if (row && row->users > 0 && row->origin != OutputFolder::Origin::None)
      shipped = {engine.project().output.text() + path, std::move(*row)};
  });
  return shipped;
}

// A build replaces files by renaming, so one that is open stays whole. Empty if it was replaced before that.
std::optional<Reply> openFile(const Shipped& shipped) {
  std::shared_ptr<const File> file;
  ignoringErrors([&] { file = std::make_shared<File>(File::toRead(shipped.file)); });
  if (!file || stampOf(shipped.file) != shipped.row.stamp || realPath(shipped.file) != shipped.file)
    return std::nullopt;
  return Reply{
      .type = mediaTypeOf(shipped.file),
      .headers = {{"ETag", entityTag(shipped.row.hash)}, {"Accept-Ranges", "bytes"}},
      .size = static_cast<size_t>(shipped.row.stamp.size),
      .read = [file](size_t offset, std::span<char> piece) {
        size_t count = 0;
        ignoringErrors([&] { count = file->read(offset, {reinterpret_cast<uint8_t*>(piece.data()), piece.size()}); });
        return count == piece.size();
      }};
}

// A copy of an image ships with the models that point at it, so it follows the image, and then one of those.
void awaitSharedFile(LiveProject& live, const std::string& path) {
  std::optional<std::string> user;
  std::vector<ShippedFile> used;
  live.engine().inspect([&](Engine& engine) {
    user = engine.graph().firstReaderOf(input::fact(placeKey(path)));
    if (user) used = engine.graph().nodeAt(*user).value_or(GraphNode()).shipment.uses;
  });
  for (const ShippedFile& original : used) {
    if (Path(original.path).filename() != Path(path).filename()) continue;
    for (const std::string& source : possibleSourcesOf(original.path)) live.engine().awaitAsset(source);
  }
  if (user) live.engine().awaitAsset(*user);
}

// Returns the source, if the name tells of one.
std::optional<std::string> bringUpToDate(LiveProject& live, const std::string& path) {
  for (const std::string& source : possibleSourcesOf(path)) {
    live.catchUpOn(source);
    if (!live.sourceAt(source)) continue;
    live.engine().awaitAsset(source);
    return source;
  }
  awaitSharedFile(live, path);
  // An image that a model holds ships with that model, which its name does not tell.
  if (!findShipped(live, path)) live.engine().awaitListed({});
  return std::nullopt;
}

}  // namespace

Reply manifestOf(LiveProject& live) {
  const std::shared_ptr<const LiveProject::Manifest> manifest = live.manifest();
  Reply reply = Reply::viewing("application/json", manifest->text, manifest);
  reply.headers["ETag"] = entityTag(manifest->hash);
  return reply;
}

bool hasShipped(LiveProject& live, const std::string& path) { return findShipped(live, path).has_value(); }

std::optional<Reply> shippedFile(LiveProject& live, const Request& request) {
  const std::string path = toNfc(request.path);
  // A game that names the version has just been told of it, and need not wait for another.
  if (const std::optional<Shipped> told = findShipped(live, path); told && told->row.hash == request.parameter("v")) {
    if (std::optional<Reply> reply = openFile(*told)) return reply;
  }
  for (int tries = 0; tries < kMaxOpenTries; ++tries) {
    const std::optional<std::string> source = bringUpToDate(live, path);
    const std::optional<Shipped> shipped = findShipped(live, path);
    if (!shipped) {
      const std::optional<Message> error = source ? live.errorOf(*source) : std::nullopt;
      return error ? std::optional(Reply::refusal(500, describe(*error))) : std::nullopt;
    }
    if (std::optional<Reply> reply = openFile(*shipped)) return reply;
    // At first it may only be in the middle of being replaced. After that, it has been lost with the cache.
    if (tries == 0) continue;
    live.engine().rescan();
    if (!source) live.engine().awaitSettled();
  }
  return Reply::refusal(503, "the file keeps changing");
}

}  // namespace smelt::server
