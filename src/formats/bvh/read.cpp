#include "formats/bvh/read.h"

#include <algorithm>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include "core/decode_text.h"
#include "core/limits.h"
#include "core/text.h"
#include "formats/common/legacy_names.h"
#include "model/bounds.h"
#include "model/validate.h"

namespace smelt {
namespace {

constexpr float kLongestInMetres = 5;

class Words {
 public:
  explicit Words(std::string_view text) : text_(text), rest_(text) {}

  bool atEnd() {
    while (!rest_.empty() && isBlank(rest_[0])) rest_.remove_prefix(1);
    return rest_.empty();
  }
  size_t bytesLeft() const { return rest_.size(); }

  /// In lower case. A colon counts as a blank.
  std::string keyword() { return toLower(take()); }

  void expect(std::string_view wanted) {
    if (keyword() != toLower(wanted)) fail(wanted);
  }

  /// The rest of the line, since names may hold spaces.
  std::string name() {
    std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n{"));
    rest_.remove_prefix(line.size());
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return std::string(line.substr(0, line.find_last_not_of(" \t") + 1));
  }

  double number() {
    std::string_view word = take();
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
    if (error != std::errc() || end != word.data() + word.size() || !(std::abs(value) < 1e30)) fail("a number");
    return value;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw Error("bvh.syntax",
                fmt::format("line {}: expected {}", 1 + std::count(text_.data(), rest_.data(), '\n'), expected));
  }

 private:
  static bool isBlank(char c) { return static_cast<unsigned char>(c) <= ' ' || c == ':'; }

  std::string_view take() {
    if (atEnd()) throw Error("bvh.truncated", "the file ends too early", "Copy or export it again.");
    const std::string_view word(rest_.begin(), std::ranges::find_if(rest_, isBlank));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::string_view text_;
  std::string_view rest_;
};

struct Channel {
  bool turns = false;
  int axis = 0;
};

struct Joint {
  NodeId node;
  std::vector<Channel> channels;
};

std::vector<Channel> readChannels(Words& words) {
  const double count = words.number();
  if (count < 0 || count > 6) words.fail("at most 6 channels");
  std::vector<Channel> channels(static_cast<size_t>(count));
  for (Channel& channel : channels) {
    const std::string name = words.keyword();
    channel = {name.substr(1) == "rotation", name[0] - 'x'};
    if (channel.axis < 0 || channel.axis > 2 || (!channel.turns && name.substr(1) != "position"))
      words.fail("a channel such as Xposition or Zrotation");
  }
  return channels;
}

NodeId readJoint(Words& words, std::string name, size_t depth, Model& model, std::vector<Joint>& joints) {
  if (depth > limits::kNodeDepth)
    throw Error("bvh.too-deep", fmt::format("joints nest more than {} deep", limits::kNodeDepth));
  const NodeId id = model.nodes.add({{std::move(name)}});
  words.expect("{");
  for (std::string word = words.keyword(); word != "}"; word = words.keyword()) {
    if (word == "offset") {
      for (int k = 0; k < 3; ++k) model.nodes[id].local.translation[k] = static_cast<float>(words.number());
    } else if (word == "channels" && (joints.empty() || joints.back().node < id)) {
      joints.push_back({id, readChannels(words)});
    } else if (word == "joint" || word == "end") {
      const std::string given = words.name();
      const NodeId child =
          readJoint(words, word == "end" ? model.nodes[id].name + "_end" : given, depth + 1, model, joints);
      model.nodes[id].children.push_back(child);
    } else {
      words.fail("OFFSET, CHANNELS, JOINT, End Site or }");
    }
  }
  return id;
}

// Position channels replace the offset. Rotations nest in the order listed, so the last turns first.
void readFrame(Words& words, const Joint& joint, const Model& model, float unit, Track& moves, Track& turns) {
  glm::vec3 translation = model.nodes[joint.node].local.translation;
  glm::dquat rotation(1, 0, 0, 0);
  for (const Channel& channel : joint.channels) {
    const double value = words.number();
    glm::dvec3 axis(0);
    axis[channel.axis] = 1;
    if (channel.turns) rotation *= glm::angleAxis(glm::radians(value), axis);
    if (!channel.turns) translation[channel.axis] = static_cast<float>(value) * unit;
  }
  glm::quat key(rotation);
  if (!turns.values.empty() && glm::dot(key, quatAt(&turns.values.back() - 3)) < 0) key = -key;
  moves.values.insert(moves.values.end(), {translation.x, translation.y, translation.z});
  turns.values.insert(turns.values.end(), {key.x, key.y, key.z, key.w});
}

Clip readMotion(Words& words, std::vector<Joint> joints, const Model& model, float unit, Report& report) {
  words.expect("Frames");
  const double frames = words.number();
  words.expect("Frame");
  words.expect("Time");
  const double frameTime = words.number();
  if (frames < 0 || (frames > 1 && frameTime < 1e-4)) words.fail("a count of frames and a frame time above zero");
  std::erase_if(joints, [](const Joint& joint) { return joint.channels.empty(); });
  if (joints.empty() || frames < 1) return {};
  if (frames > static_cast<double>(words.bytesLeft())) {
    throw Error("bvh.truncated", fmt::format("the file claims {:.0f} frames, but is too short for them", frames));
  }

  std::vector<Track> tracks(joints.size() * 2);
  std::vector<float> times;
  for (size_t frame = 0; frame < static_cast<size_t>(frames); ++frame) {
    times.push_back(static_cast<float>(static_cast<double>(frame) * frameTime));
    for (size_t j = 0; j < joints.size(); ++j)
      readFrame(words, joints[j], model, unit, tracks[j * 2], tracks[j * 2 + 1]);
  }
  if (!words.atEnd())
    report.warn("bvh.extra-data", fmt::format("skipped what follows the {:.0f} frames that the file claims", frames));

  Clip clip;
  for (size_t i = 0; i < tracks.size(); ++i) {
    const bool turns = i % 2 == 1;
    if (!std::ranges::count(joints[i / 2].channels, turns, &Channel::turns)) continue;
    Track& track = clip.tracks.emplace_back(std::move(tracks[i]));
    track.node = joints[i / 2].node;
    track.property = turns ? Track::Property::Rotation : Track::Property::Translation;
    track.times = times;
  }
  return clip;
}

}  // namespace

Model readBvh(ByteView bytes, Report& report, const std::string& encoding) {
  const std::string text = fromLegacy(decodeText(bytes), encoding);
  Words words(text);
  words.expect("HIERARCHY");
  Model model;
  model.defaultScene = model.scenes.add({});
  std::vector<Joint> joints;
  for (std::string word = words.keyword(); word != "motion" || model.nodes.empty(); word = words.keyword()) {
    if (word != "root") words.fail("ROOT or MOTION");
    model.scenes[0].roots.push_back(readJoint(words, words.name(), 1, model, joints));
  }

  const float unit = extentOf(model).diagonal() > kLongestInMetres ? 0.01f : 1;
  if (unit != 1) report.note("bvh.unit", "BVH has no unit; took it as centimetres");
  for (Node& node : model.nodes) node.local.translation *= unit;
  if (Clip clip = readMotion(words, std::move(joints), model, unit, report); !clip.tracks.empty())
    model.clips.add(std::move(clip));
  escapeLegacyNames(model, report);
  validate(model);
  return model;
}

}  // namespace smelt
