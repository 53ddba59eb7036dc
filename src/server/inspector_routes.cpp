#include <charconv>

#include "core/json.h"
#include "editing/settings_form.h"
#include "editing/sidecar_edits.h"
#include "platform/parallel.h"
#include "server/previews.h"
#include "server/routes.h"

namespace smelt::server {
namespace {

// A screen of thumbnails must not take the cores from the bakes, nor the memory.
constexpr int kPreviewsAtOnce = 2;
constexpr int kMaxTries = 3;

class Previews {
 public:
  using Make = std::function<Reply(const Listing&)>;

  explicit Previews(LiveProject& live) : live_(live) {}

  /// For the entry that the request's `path` names.
  Reply make(const Request& request, const Make& make) {
    for (int tries = 1;; ++tries) {
      const Listing listing = listingFor(request);
      Reply reply = takeTurn([&] { return make(listing); });
      if (reply.status == 200) reply.headers["ETag"] = tagOf(listing);
      if (reply.status < 400 || tries == kMaxTries) return reply;
      // A later bake may have taken the files away, or the cache may have been deleted.
      const Listing now = listingFor(request);
      if (now.isIntact && now.version == listing.version) return reply;
      if (!now.isIntact) live_.engine().rescan();
      live_.engine().awaitListed({});
      live_.engine().awaitAsset(listing.path);
    }
  }

  /// Likewise, but kept until the asset changes.
  Reply remember(const Request& request, const Make& makeReply) {
    const Listing listing = listingFor(request);
    const std::string tag = tagOf(listing);
    const std::pair key(request.path, listing.path);
    if (const std::lock_guard lock(mutex_); kept_[key].headers["ETag"] == tag) return kept_[key];
    Reply reply = make(request, makeReply);
    if (reply.status != 200) return reply;
    const std::lock_guard lock(mutex_);
    return kept_[key] = reply;
  }

 private:
  static std::string tagOf(const Listing& listing) { return '"' + sha256(asBytes(listing.version)).hex(16) + '"'; }

  Listing listingFor(const Request& request) {
    std::optional<Listing> listing = live_.listingAt(request.parameter("path"));
    if (!listing) throw Error("serve.no-asset", "has not been baked").in(request.parameter("path"));
    return std::move(*listing);
  }

  Reply takeTurn(const std::function<Reply()>& work) {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return working_ < kPreviewsAtOnce; });
    ++working_;
    lock.unlock();
    Reply reply;
    Report report;
    if (!report.attempt({}, [&] { runWithThreads(1, [&] { reply = work(); }); }))
      reply = refusalOf(report.messages()[0]);
    lock.lock();
    --working_;
    freed_.notify_one();
    return reply;
  }

  LiveProject& live_;
  std::mutex mutex_;
  std::condition_variable freed_;
  int working_ = 0;
  std::map<std::pair<std::string, std::string>, Reply> kept_;
};

Json toJson(const std::vector<Message>& messages) {
  Json list = Json::array();
  for (const Message& message : messages) list.push_back(server::toJson(message));
  return list;
}

// It does not wait for a build, so that the grid shows during the first.
Reply describeProject(LiveProject& live) {
  live.catchUp();
  Json sources = Json::array();
  for (const Source& source : live.sourcesAt("/")) {
    const size_t bytes = isLink(source.file) ? 0 : stampOf(source.file).value_or(FileStamp()).size;
    sources.push_back({{"path", source.path}, {"type", source.importer->type}, {"bytes", bytes}});
  }
  return jsonReply({{"name", live.project().root.filename().text()},
                    {"sources", std::move(sources)},
                    {"messages", toJson(live.engine().messages())}});
}

// The width and the height as 32 bits each, and then RGBA. A browser would lose the colour under transparent pixels
// of any image format.
Reply pixelsOf(LiveProject& live, const Listing& listing, const Request& request) {
  const std::string level = request.parameter("mip");
  size_t mip = 0;
  std::from_chars(level.data(), level.data() + level.size(), mip);
  const std::string file = request.parameter("file");
  std::optional<Image> image;
  if (!file.empty()) image = shippedPixels(live, file, mip);
  // A source that is broken now has no picture, but its last good result has.
  if (file.empty()) ignoringErrors([&] { image = sourcePixels(live, listing, mip, request.query.contains("drawn")); });
  if (!image) return {.status = 204};
  std::string content(asText(bytesOf(std::array{image->width, image->height})));
  Reply reply = Reply::of(200, "application/octet-stream", std::move(content += asText(image->pixels)));
  reply.headers["Cache-Control"] = "no-store";
  return reply;
}

}  // namespace

void addInspectorRoutes(Routes& routes, LiveProject& live) {
  const auto previews = std::make_shared<Previews>(live);
  routes["GET /.smelt/project"] = [&](const Request&) { return describeProject(live); };
  routes["GET /.smelt/thumbnail"] = [&live, previews](const Request& request) {
    return previews->remember(request, [&](const Listing& listing) {
      return Reply::of(200, "image/webp", std::string(asText(thumbnailOf(live, listing))));
    });
  };
  routes["GET /.smelt/findings"] = [&live, previews](const Request& request) {
    return previews->remember(request,
                              [&](const Listing& listing) { return jsonReply(toJson(findingsOf(live, listing))); });
  };
  routes["GET /.smelt/pixels"] = [&live, previews](const Request& request) {
    return previews->make(request, [&](const Listing& listing) { return pixelsOf(live, listing, request); });
  };
  routes["GET /.smelt/source-model"] = [&live, previews](const Request& request) {
    return previews->make(request, [&](const Listing& listing) {
      Reply reply = Reply::of(200, "model/gltf-binary", std::string(asText(sourceModelOf(live, listing))));
      reply.headers["Cache-Control"] = "no-store";
      return reply;
    });
  };
  routes["GET /.smelt/source"] = [&](const Request& request) {
    const Source source = requestedSource(live, request.parameter("path"));
    if (!live.listingAt(source.path)) throw Error("serve.no-asset", "does not ship").in(source.name());
    const SharedBytes bytes = Files(live.project().root).read(source.file);
    Reply reply = Reply::viewing(mediaTypeOf(source.path), asText(*bytes), bytes);
    reply.headers["ETag"] = '"' + sha256(*bytes).hex(16) + '"';
    return reply;
  };
  routes["GET /.smelt/settings"] = [&](const Request& request) {
    const Source source = requestedSource(live, request.parameter("path"));
    const std::optional<Listing> listing = live.listingAt(source.path);
    // Only the build can tell that an Unreal package is a model, or an image a sky.
    const bool isTurned = listing && (listing->type == "model" || listing->type == "environment");
    return jsonReply(settingsFormOf(live.project(), source, isTurned ? listing->type : source.importer->type,
                                    request.parameter("rule")));
  };
  routes["POST /.smelt/settings"] = [&](const Request& request) {
    const Json body = bodyOf(request);
    const Source source = requestedSource(live, body["path"]);
    patchSettings(live.project(), source, body.value("patch", Json()));
    live.catchUpOn(source.path);
    live.engine().awaitAsset(source.path);
    return outcomeOfEdit(live, {&source.path, 1});
  };
  addProjectRoutes(routes, live);
}

}  // namespace smelt::server
