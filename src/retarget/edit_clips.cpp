#include "retarget/edit_clips.h"

#include <set>

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include "core/glob.h"
#include "core/json.h"
#include "core/text.h"
#include "model/find_clip.h"
#include "model/pose.h"
#include "model/remap.h"
#include "retarget/clip_time.h"
#include "retarget/measure.h"
#include "retarget/mirror.h"
#include "retarget/rest_pose.h"
#include "retarget/retargeter.h"

namespace smelt {
namespace {

// Frames times tracks of one edited clip: about 400 MB.
constexpr double kMostEditedKeys = 2e7;

[[noreturn]] void rejectEdit(std::string_view text, std::string_view example) {
  throw Error("settings.invalid", fmt::format("\"{}\" must be written like \"{}\"", text, example));
}

std::pair<std::string, std::string> halvesOf(const std::string& text, char mark, std::string_view example) {
  const size_t at = text.rfind(mark);
  if (at == text.npos || at == 0 || at + 1 == text.size()) rejectEdit(text, example);
  return {text.substr(0, at), text.substr(at + 1)};
}

Json extrasOf(const Clip& clip) {
  const Json extras = clip.extras.empty() ? Json() : parseJson(clip.extras);
  return extras.is_object() ? extras : Json::object();
}

class ClipEditor {
 public:
  ClipEditor(Model& model, const ClipSettings& settings, Report& report)
      : model_(model), settings_(settings), report_(report) {}

  void run() {
    for (const std::string& edit : settings_.split) split(edit);
    for (const std::string& edit : settings_.trim) {
      const auto [name, range] = halvesOf(edit, '=', "Walk=10-40");
      for (const ClipId id : chooseClipsNamed(model_, {&name, 1})) changed(id) = framesOf(model_.clips[id], range);
    }
    for (const ClipId id : chooseClipsNamed(model_, settings_.inPlace)) makeInPlace(rig(), changed(id), settings_.fps);
    for (const ClipId id : chooseClipsNamed(model_, settings_.loop)) closeLoop(rig(), changed(id), settings_.fps);
    addMirrors();
    for (const ClipId id : chooseClipsNamed(model_, settings_.marks)) toMark_.insert(id);
    for (const ClipId id : toMark_) mark(model_.clips[id]);
    for (const ClipId id : chooseClipsNamed(model_, settings_.drop)) spent_.insert(id);
    Remap remap(model_);
    for (const ClipId id : spent_) remap.remove(id);
    if (!spent_.empty()) remap.apply(model_, report_);
    rename();
  }

 private:
  const rig::Rig& rig() {
    if (!rig_) rig_.emplace(model_);
    return *rig_;
  }

  // Marks and mirrors are measured from the rest pose, which a file without a skin may not have been saved in.
  const rig::Rig& restingRig() {
    if (!model_.skins.empty() || isResting_) return rig();
    isResting_ = true;
    rig_.reset();
    if (rig::restoreRestPose(model_) != rig::RestPose::Kept)
      report_.note("clips.rest-rebuilt",
                   "has no skin and was not saved at rest, so its rest pose was worked out from its bones");
    return rig();
  }

  Clip& changed(ClipId id) {
    Clip& clip = model_.clips[id];
    if (durationOf(clip) * settings_.fps * static_cast<double>(clip.tracks.size()) > kMostEditedKeys)
      throw Error("clips.too-long",
                  fmt::format("the clip \"{}\" lasts {:.0f} s, too long to edit", clip.name, durationOf(clip)));
    if (extrasOf(clip).contains("smelt")) toMark_.insert(id);
    return clip;
  }

  Clip framesOf(const Clip& clip, const std::string& range) const {
    const size_t dash = range.find('-');
    const double last = durationOf(clip) * settings_.fps;
    const auto frame = [&](std::string_view text, double otherwise) {
      text = trimmed(text, " ");
      double number = otherwise;
      if (!text.empty() &&
          fast_float::from_chars(text.data(), text.data() + text.size(), number).ptr != text.data() + text.size())
        rejectEdit(range, "10-40");
      return number;
    };
    if (dash == range.npos) rejectEdit(range, "10-40");
    const double from = frame(std::string_view(range).substr(0, dash), 0);
    const double to = frame(std::string_view(range).substr(dash + 1), last);
    if (!(from >= 0 && from <= to && from <= last && to <= last + 0.5)) {
      throw Error("clips.bad-range",
                  fmt::format("\"{}\" has no frames {}: at {} fps it runs from 0 to {:.0f}", clip.name, range,
                              settings_.fps, last),
                  "Set fps to the rate at which the frames were numbered.");
    }
    return trimmedClip(clip, static_cast<float>(from / settings_.fps),
                       static_cast<float>(std::min(to, last) / settings_.fps), settings_.fps);
  }

  void add(Clip clip, std::string name) {
    const auto namesake = std::ranges::find(model_.clips, name, &Clip::name);
    if (namesake != model_.clips.end())
      throw Error("clips.name-taken", fmt::format("has a clip called \"{}\" already", name));
    clip.name = std::move(name);
    changed(model_.clips.add(std::move(clip)));
  }

  void split(const std::string& edit) {
    constexpr std::string_view kExample = "Take=Idle:0-30,Walk:31-60";
    const auto [name, parts] = halvesOf(edit, '=', kExample);
    for (const ClipId id : chooseClipsNamed(model_, {&name, 1})) {
      const Clip whole = changed(id);
      toMark_.erase(id);
      spent_.insert(id);
      // It is removed at the end, so that ids hold. Until then its name is free, and no later edit finds it.
      model_.clips[id] = {};
      for (size_t at = 0; at < parts.size();) {
        const size_t end = std::min(parts.find(',', at), parts.size());
        const auto [part, range] = halvesOf(parts.substr(at, end - at), ':', kExample);
        add(framesOf(whole, range), std::string(trimmed(part, " ")));
        at = end + 1;
      }
    }
  }

  void addMirrors() {
    const std::vector<ClipId> chosen = chooseClipsNamed(model_, settings_.mirror);
    if (chosen.empty()) return;
    const rig::Mirror mirror(restingRig(), settings_.mirrorAxis, report_);
    for (const ClipId id : chosen) add(mirror(model_.clips[id]), model_.clips[id].name + settings_.mirrorSuffix);
  }

  void mark(Clip& clip) {
    if (!stance_) {
      body_ = rig::findBody(restingRig());
      if (body_.legs.empty()) throw Error("retarget.no-legs", "has no skeleton with legs that smelt can find");
      stance_.emplace(rig(), body_);
    }
    const rig::Timing timing = rig::timingOf(clip, settings_.marksFps, model_.nodes.size());
    const rig::Motion played = stance_->play(clip, timing.times);
    std::vector<rig::SoleTrack> soles;
    for (const rig::Hull& sole : stance_->soles) soles.push_back(rig::trackSole(sole, played, stance_->legLength()));
    const rig::Ground ground = rig::groundOf(clip.name, {settings_.stairs, settings_.platforms});
    Json extras = extrasOf(clip);
    extras["smelt"] = parseJson(rig::marksOf(
        *stance_, timing, played, findFootingsOn(ground, std::move(soles), stance_->legLength(), timing)))["smelt"];
    clip.extras = toText(extras);
  }

  // All are looked up before any is renamed, so that two clips can swap their names.
  void rename() {
    std::vector<std::pair<ClipId, std::string>> renames;
    for (const std::string& edit : settings_.rename) {
      const auto [from, to] = halvesOf(edit, '=', "old=new");
      for (const ClipId id : chooseClipsNamed(model_, {&from, 1})) renames.emplace_back(id, to);
    }
    for (const auto& [id, name] : renames) model_.clips[id].name = name;
    for (const auto& [id, name] : renames) {
      if (std::ranges::count(model_.clips, name, &Clip::name) > 1)
        throw Error("clips.name-taken", fmt::format("has a clip called \"{}\" already", name));
    }
  }

  Model& model_;
  const ClipSettings& settings_;
  Report& report_;
  std::optional<rig::Rig> rig_;
  bool isResting_ = false;
  rig::Body body_;
  std::optional<rig::Stance> stance_;
  std::set<ClipId> toMark_;
  std::set<ClipId> spent_;
};

}  // namespace

std::vector<ClipId> chooseClipsNamed(const Model& model, std::span<const std::string> wanted) {
  std::vector<std::string> names;
  for (const Clip& clip : model.clips) names.push_back(clip.name);
  std::vector<ClipId> chosen;
  const auto choose = [&](size_t i) {
    if (!model.clips[i].tracks.empty() && std::ranges::count(chosen, ClipId(i)) == 0) chosen.emplace_back(i);
  };
  for (const std::string& name : wanted) {
    if (name.find('*') == name.npos || std::ranges::count(names, name) > 0) {
      choose(findClipNamed(names, name, "clips.unknown"));
      continue;
    }
    for (size_t i = 0; i < names.size(); ++i) {
      if (matchesWildcard(name, names[i])) choose(i);
    }
  }
  return chosen;
}

void editClips(Model& model, const ClipSettings& settings, Report& report) {
  ClipEditor(model, settings, report).run();
}

}  // namespace smelt
