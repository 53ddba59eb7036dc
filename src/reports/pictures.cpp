#include "reports/pictures.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include <fast_float/fast_float.h>
#include "image/codec.h"
#include "io/load_model.h"
#include "model/find_clip.h"
#include "model/hierarchy.h"
#include "render/filmstrip.h"

namespace smelt {
namespace {

constexpr const char* kUnknownClip = "probe.unknown-clip";

// A clip's own name may hold bars, so the file ends at the first and the time starts at the last.
struct ReferenceFrame {
  explicit ReferenceFrame(const std::string& text) : file(text.substr(0, text.find('|'))) {
    if (file.size() == text.size()) return;
    clip = text.substr(file.size() + 1);
    const size_t bar = clip.rfind('|');
    const char* end = clip.data() + clip.size();
    if (bar != clip.npos && fast_float::from_chars(&clip[bar + 1], end, time).ptr == end) clip.resize(bar);
  }

  std::string file;
  std::string clip = "-";  // the rest pose
  float time = 0;
};

}  // namespace

Bytes filmstripOf(const Model& model, const PictureOptions& options, Files& files, Report& report) {
  const DrawOptions drawing{.pixels = options.cell.value_or(256), .bones = options.bones, .ground = true};
  const std::span<const Clip> clips =
      options.clip ? std::span(&findClip(model, *options.clip, kUnknownClip), 1) : std::span<const Clip>(model.clips);
  checkSheetSize(options.frames, clips.size(), drawing.pixels);

  std::deque<Model> others;
  std::deque<Renderer> renderers;
  Strip opening;
  for (const std::string& text : options.references) {
    const ReferenceFrame reference(text);
    Report own;
    inFile(reference.file, [&] {
      const Model& other = others.emplace_back(loadModel(reference.file, files, own));
      const bool atRest = reference.clip == "-";
      opening.push_back(
          {&renderers.emplace_back(other, own),
           atRest ? restPose(other) : poseAt(other, findClip(other, reference.clip, kUnknownClip), reference.time),
           Path(reference.file).filename().text() +
               (atRest ? "" : fmt::format("  {:.2f} s  {}", reference.time, reference.clip))});
    });
    report.addMessages(own, reference.file);
  }
  const Renderer renderer(model, report);
  if (options.bind) opening.push_back({&renderer, bindPose(model), "bind pose"});

  std::vector<Strip> strips(std::max<size_t>(clips.size(), 1), opening);
  for (size_t i = 0; i < clips.size(); ++i)
    std::ranges::move(framesOf(renderer, clips[i], options.frames), std::back_inserter(strips[i]));
  if (clips.empty()) strips[0].push_back({&renderer, restPose(model), "rest pose"});
  return encodePng(drawFilmstrips(strips, options.view.value_or(View::Side), drawing));
}

Pose turned(const Model& model, Pose pose, const glm::quat& rotation) {
  const std::vector<NodeId> parents = parentsOf(model);
  for (size_t i = 0; i < parents.size(); ++i) {
    Transform& local = pose.locals[i];
    if (!parents[i]) local = {rotation * local.translation, rotation * local.rotation, local.scale};
  }
  return pose;
}

Bytes thumbnailOf(const Model& model, const PictureOptions& options, Report& report) {
  const Clip* clip = options.clip ? &findClip(model, *options.clip, kUnknownClip) : nullptr;
  const Pose pose = clip           ? poseAt(model, *clip, durationOf(*clip) / 2)
                    : options.bind ? bindPose(model)
                                   : restPose(model);
  return encodePng(Renderer(model, report)
                       .drawToFit(pose, options.view.value_or(View::ThreeQuarter),
                                  {.pixels = options.cell.value_or(512), .bones = options.bones}));
}

}  // namespace smelt
