#include "formats/unreal/clip.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/json.h"
#include "core/text.h"
#include "formats/unreal/sequencer.h"
#include "formats/unreal/space.h"

namespace smelt::unreal {
namespace {

template <class Vector>
std::vector<Vector> taggedKeys(const Properties& track, std::string_view name) {
  auto [count, in] = track.items(name);
  if (in.remaining() != count * sizeof(Vector)) throw damaged("a track's keys have an unexpected size");
  return in.template readArray<Vector>(count);
}

// 5.0 writes a track as tagged properties, and later releases as three bare arrays. What tells is the data itself:
// bare arrays start with the size of a position and end exactly with the value.
BoneKeys readBoneTrack(const Properties& track) {
  BoneKeys keys{track.word("Name")};
  std::optional<Archive> in = track.open("InternalTrackData");
  if (!in) return keys;
  try {
    Archive bare = *in;
    keys = {keys.bone, bare.sizedList<glm::vec3>(), bare.sizedList<glm::vec4>(), bare.sizedList<glm::vec3>()};
    if (bare.atEnd()) return keys;
  } catch (const Error&) {
    keys = {track.word("Name")};
  }
  const Properties tagged(*in);
  return {keys.bone, taggedKeys<glm::vec3>(tagged, "PosKeys"), taggedKeys<glm::vec4>(tagged, "RotKeys"),
          taggedKeys<glm::vec3>(tagged, "ScaleKeys")};
}

Motion readBoneTracks(const Package& package, const Export& dataModel) {
  const Properties model = readObject(package, dataModel).properties;
  Motion motion{readFrameRate(model, "FrameRate", 60000), std::max(model.value<uint32_t>("NumberOfKeys"), 1u)};
  for (const Properties& track : model.children("BoneAnimationTracks")) motion.bones.push_back(readBoneTrack(track));
  return motion;
}

// Unreal 4 has no data model: the tracks follow the clip's properties, with their keys spread evenly over its length.
Motion readRawTracks(const Package& package) {
  constexpr float kShortestClip = 0.001f;  // a pose has a length of 0.0001 s, or else that of one frame
  auto [clip, in] = readObject(package, package.asset());
  Motion motion;
  if (const auto seconds = clip.value<float>("SequenceLength"); seconds > kShortestClip && std::isfinite(seconds)) {
    motion.keys = std::max(clip.value<uint32_t>("NumFrames"), 2u);
    motion.fps = static_cast<double>(motion.keys - 1) / seconds;
    if (std::abs(motion.fps - std::round(motion.fps)) < 1e-5 * motion.fps) motion.fps = std::round(motion.fps);
  }
  in.skip(sizeof(Guid) + 2);
  for (const char* curves : {"FloatCurves", "TransformCurves"})
    in.take(package.versions.hasCurveIds() ? clip.child("RawCurveData").items(curves).count : 0, 2);
  auto [tracks, names] = clip.items("AnimationTrackNames");
  if (in.count(24) != tracks) throw damaged("its tracks and their names differ in number");
  while (motion.bones.size() < tracks) {
    BoneKeys& keys = motion.bones.emplace_back(BoneKeys{names.name()});
    keys.positions = in.sizedList<glm::vec3>();
    keys.rotations = in.sizedList<glm::vec4>();
    keys.scales = in.sizedList<glm::vec3>();
  }
  return motion;
}

class TrackWriter {
 public:
  TrackWriter(Clip& clip, const Motion& motion, bool stepped) : clip_(clip), motion_(motion), stepped_(stepped) {}

  template <class Value, class Convert>
  void add(NodeId node, Track::Property property, const std::vector<Value>& source, Convert convert) {
    if (source.empty()) return;
    const bool moves = std::ranges::adjacent_find(source, std::not_equal_to()) != source.end();
    const size_t count = moves ? std::min(source.size(), motion_.keys) : 1;
    Track track{.node = node, .property = property};
    track.interpolation = stepped_ ? Interpolation::Step : Interpolation::Linear;
    Value last{};
    const auto addKey = [&](size_t frame, Value value) {
      // Neighbouring quaternions on opposite sides would make a player turn the long way.
      if (property == Track::Property::Rotation && glm::dot(value, last) < 0) value = -value;
      track.times.push_back(static_cast<float>(static_cast<double>(frame) / motion_.fps));
      for (int k = 0; k < Value::length(); ++k) track.values.push_back(value[k]);
      last = value;
    };
    for (size_t frame = 0; frame < count; ++frame) addKey(frame, convert(source[frame]));
    if (count < motion_.keys) addKey(motion_.keys - 1, last);
    requireFinite(bytesOf(track.values), "a key");
    clip_.tracks.push_back(std::move(track));
  }

 private:
  Clip& clip_;
  const Motion& motion_;
  bool stepped_;
};

std::string extrasOf(const ClipInfo& info, const Motion& motion) {
  Json facts{{"fps", shortFloat(static_cast<float>(motion.fps))}, {"rootMotion", info.rootMotion}};
  if (info.rateScale != 1) facts["rateScale"] = shortFloat(info.rateScale);
  if (!info.additive.empty()) facts["additive"] = info.additive;
  for (const ClipEvent& event : info.events) {
    facts["events"].push_back({{"kind", event.kind}, {"name", event.name}, {"time", shortFloat(event.time)}});
    if (event.duration > 0) facts["events"].back()["duration"] = shortFloat(event.duration);
  }
  return toText(Json{{"unreal", std::move(facts)}});
}

}  // namespace

std::string_view dataModelOf(const Package& package) {
  for (const std::string_view name : {"AnimationSequencerDataModel", "AnimDataModel"}) {
    if (package.exportOfClass(name)) return name;
  }
  return {};
}

ClipInfo readClipInfo(const Package& package) {
  const Properties clip = readObject(package, package.asset()).properties;
  ClipInfo info{.name = package.asset().name,
                .seconds = clip.value<float>("SequenceLength"),
                .rateScale = clip.value<float>("RateScale", 1),
                .rootMotion = clip.flag("bEnableRootMotion"),
                .stepped = clip.word("Interpolation") == "Step"};
  const std::string additive = clip.word("AdditiveAnimType", "AAT_None");
  if (additive != "AAT_None") info.additive = additive.substr(additive.find('_') + 1);
  for (const Properties& marker : clip.children("AuthoredSyncMarkers"))
    info.events.push_back({"marker", marker.word("MarkerName"), marker.value<float>("Time")});
  for (const Properties& notify : clip.children("Notifies")) {
    info.events.push_back(
        {"notify", notify.word("NotifyName"), notify.value<float>("LinkValue"), notify.value<float>("Duration")});
  }
  for (const ClipEvent& event : info.events) requireFinite(bytesOf(std::array{event.time, event.duration}), "a time");
  requireFinite(bytesOf(std::array{info.seconds, info.rateScale}), "its length");
  std::ranges::stable_sort(info.events, {}, &ClipEvent::time);

  if (const Export* model = package.exportOfClass(dataModelOf(package))) {
    const Properties data = readObject(package, *model).properties;
    for (const char* holder : {"CurveData", "LegacyCurveData"})
      info.curves += data.child(holder).items("FloatCurves").count;
  } else {
    info.curves = clip.child("RawCurveData").items("FloatCurves").count;
  }
  return info;
}

Motion readMotion(const Package& package) {
  if (package.versions.isUe4()) return readRawTracks(package);
  const std::string_view model = dataModelOf(package);
  if (model.empty()) {
    throw Error("unreal.no-source", "is a clip without its source tracks", "Open it in the editor and save it again.");
  }
  if (model == "AnimDataModel") return readBoneTracks(package, *package.exportOfClass(model));
  return readSequencerMotion(package);
}

Clip toClip(const ClipInfo& info, const Motion& motion, std::span<const Bone> bones, Report& report) {
  Clip clip;
  clip.name = info.name;
  clip.extras = extrasOf(info, motion);
  TrackWriter writer(clip, motion, info.stepped);
  const BoneFinder finder(bones);
  std::vector<bool> driven(bones.size());
  std::vector<std::string> unbound;
  for (const BoneKeys& keys : motion.bones) {
    const std::optional<uint32_t> bone = finder.find(keys.bone);
    if (!bone || driven[*bone]) {
      unbound.push_back(keys.bone);
      continue;
    }
    driven[*bone] = true;
    const bool isRoot = bones[*bone].parent < 0;
    writer.add(NodeId(*bone), Track::Property::Translation, keys.positions,
               [&](const glm::vec3& position) { return toTranslation(position, isRoot); });
    writer.add(NodeId(*bone), Track::Property::Rotation, keys.rotations, [&](const glm::vec4& rotation) {
      const glm::quat turned = toRotation(rotation, isRoot);
      return glm::vec4(turned.x, turned.y, turned.z, turned.w);
    });
    writer.add(NodeId(*bone), Track::Property::Scale, keys.scales, std::identity());
  }
  if (!unbound.empty() && unbound.size() == motion.bones.size()) {
    throw Error("unreal.wrong-skeleton", fmt::format("its skeleton has none of the bones {}", listNames(unbound)),
                "Name the skeleton that it was made for with --skeleton.");
  }
  if (!unbound.empty()) {
    report.warn("unreal.unbound-tracks", fmt::format("left out {} tracks for bones that its skeleton lacks: {}",
                                                     unbound.size(), listNames(unbound)));
  }
  if (!info.additive.empty()) {
    report.warn("unreal.additive",
                fmt::format("is an additive clip ({}): Unreal takes a base pose from it and adds the rest to another "
                            "clip, whereas these are its whole poses",
                            info.additive));
  }
  if (info.curves) report.note("unreal.dropped", fmt::format("left out {} float curves", info.curves));
  return clip;
}

}  // namespace smelt::unreal
