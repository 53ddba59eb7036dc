#include "avatar/rig_files.h"

#include <fmt/format.h>

#include "core/document.h"
#include "core/json.h"
#include "core/settings.h"
#include "core/text.h"
#include "model/bone_names.h"

namespace smelt::rig {
namespace {

constexpr int kVersion = 1;
constexpr const char* kSideNames[] = {"Left", "Right"};

[[noreturn]] void reject(std::string_view place, std::string_view wanted) {
  throw Error("settings.invalid", fmt::format("\"{}\" must be {}", place, wanted));
}

// Empty if the key is missing.
const Json& objectAt(const Json& parent, const char* key) {
  static const Json kEmpty = Json::object();
  if (!parent.contains(key)) return kEmpty;
  if (!parent[key].is_object()) reject(key, "an object");
  return parent[key];
}

template <class T>
T valueAs(const Json& value, const std::string& place, std::vector<std::string_view> choices = {}, double max = 1e9) {
  T field{};
  applySetting({.field = &field, .min = max == 1 ? 0 : -max, .max = max, .choices = std::move(choices)}, value,
               "\"" + place + "\"");
  return field;
}

std::optional<Role> knownRole(const std::string& name, Report& report) {
  const std::optional<Role> role = roleCalled(name);
  if (!role) {
    report.warn("avatar.unknown-role", fmt::format("\"{}\" is no humanoid bone, and was left out", name),
                didYouMean(name, roleNames()));
  }
  return role;
}

NodeId knownBone(const Rig& rig, const std::string& name, Report& report) {
  try {
    return boneCalled(rig, name, "avatar.unknown-bone", "the rig");
  } catch (const Error& error) {
    report.warn(error.code(), error.message().text + "; it was left out", error.message().advice);
    return {};
  }
}

Avatar bonesFromNames(const Rig& rig, const std::vector<std::pair<std::string, std::string>>& names, Report& report) {
  Avatar avatar;
  for (const auto& [roleName, bone] : names) {
    if (const std::optional<Role> role = knownRole(roleName, report))
      avatar.bones[*role] = knownBone(rig, bone, report);
  }
  if (!avatar[Trunk::Hips])
    throw Error("avatar.no-hips", "gives the role Hips to no bone of the rig", "Is it the avatar of another model?");
  return avatar;
}

TransferChoices choicesOf(const Json& block, Report& report) {
  warnOfUnknownKeys(block, {"align", "roll", "rootMotion", "plant", "hands", "twist"}, "transfer", report);
  TransferChoices choices;
  for (const auto& [name, value] : objectAt(block, "align").items()) {
    if (const std::optional<Role> role = knownRole(name, report))
      choices.align[*role] = valueAs<Align>(value, name, {"keep", "align"});
  }
  const Json& roll = objectAt(block, "roll");
  warnOfUnknownKeys(roll, {kSideNames[0], kSideNames[1]}, "roll", report);
  for (size_t side = 0; side < kSides; ++side)
    choices.roll[side] = valueAs<double>(roll.value(kSideNames[side], Json(0)), "roll", {}, 360);
  if (block.contains("rootMotion"))
    choices.rootMotion = valueAs<RootMotion>(block["rootMotion"], "rootMotion", rootMotionNames());
  if (block.contains("plant")) choices.plant = valueAs<bool>(block["plant"], "plant");
  if (block.contains("hands")) choices.hands = valueAs<bool>(block["hands"], "hands");
  if (block.contains("twist")) choices.twist = valueAs<double>(block["twist"], "twist", {}, 1);
  return choices;
}

Json toJson(const TransferChoices& choices) {
  Json block = Json::object();
  for (const auto& [role, align] : choices.align)
    block["align"][roleNames()[role]] = align == Align::Keep ? "keep" : "align";
  for (size_t side = 0; side < kSides; ++side) {
    if (choices.roll[side] != 0) block["roll"][kSideNames[side]] = choices.roll[side];
  }
  if (choices.rootMotion) block["rootMotion"] = rootMotionNames()[static_cast<size_t>(*choices.rootMotion)];
  if (choices.plant) block["plant"] = *choices.plant;
  if (choices.hands) block["hands"] = *choices.hands;
  if (choices.twist) block["twist"] = *choices.twist;
  return block;
}

void readTwist(const Json& parent, const Rig& rig, Avatar& avatar, Report& report) {
  for (const auto& [name, value] : objectAt(parent, "twist").items()) {
    const std::optional<Role> role = knownRole(valueAs<std::string>(value, name), report);
    if (const NodeId helper = knownBone(rig, name, report); helper && role) avatar.twist[helper] = *role;
  }
}

Avatar avatarOf(const Json& json, const Rig& rig, Report& report) {
  warnOfUnknownKeys(json, {"$schema", "_comment", "version", "root", "bones", "twist", "transfer"}, "", report);
  std::vector<std::pair<std::string, std::string>> names;
  for (const auto& [role, bone] : objectAt(json, "bones").items())
    names.emplace_back(role, valueAs<std::string>(bone, role));
  Avatar avatar = bonesFromNames(rig, names, report);
  if (json.contains("root")) avatar.root = knownBone(rig, valueAs<std::string>(json["root"], "root"), report);
  readTwist(json, rig, avatar, report);
  avatar.transfer = choicesOf(objectAt(json, "transfer"), report);
  completeAvatar(rig, avatar);
  return avatar;
}

Json toJson(const Rig& rig, const Avatar& avatar) {
  Json json{{"version", kVersion}, {"root", rig.name(avatar.root)}};
  for (Role role = 0; role < kRoles; ++role) {
    if (avatar.bones[role]) json["bones"][roleNames()[role]] = rig.name(avatar.bones[role]);
  }
  for (const auto& [helper, role] : avatar.twist) json["twist"][rig.name(helper)] = roleNames()[role];
  if (const Json block = toJson(avatar.transfer); !block.empty()) json["transfer"] = block;
  return json;
}

class MapReader {
 public:
  MapReader(const Json& json, const Rig& target, const Rig& donor, Report& report)
      : json_(json), target_(target), donor_(donor), report_(report) {}

  BoneMap read() const {
    warnOfUnknownKeys(json_,
                      {"$schema", "_comment", "version", "bones", "root", "legs", "twist", "avatars", "align",
                       "alignTo", "ik", "donorRef"},
                      "", report_);
    std::map<NodeId, NodeId> bones;
    for (const auto& [own, other] : objectAt(json_, "bones").items()) {
      const NodeId id = bone(own);
      bones[id] = boneCalled(donor_, valueAs<std::string>(other, own), "map.unknown-bone", "the donor");
    }
    if (bones.empty()) reject("bones", "an object that gives a bone of the donor for bones of the target");
    const Chain feet = json_.contains("legs") ? listed(json_["legs"], "legs") : Chain();
    std::optional<BoneMap> humanoid = withAvatars();
    BoneMap map = humanoid ? std::move(*humanoid) : mapFromPairs(target_, donor_, bones, feet);
    map.bones = bones;
    if (!map.donorOf(map.target.hips)) map.bones[map.target.hips] = map.donor.hips;
    if (json_.contains("root")) map.target.root = bone(valueAs<std::string>(json_["root"], "root"));
    for (const char* key : {"alignTo", "align"}) {
      for (const auto& [name, rule] : objectAt(json_, key).items()) {
        map.align[bone(name)] = rule.is_array() ? AlignRule{Align::Direction, listed(rule, name)}
                                                : AlignRule{valueAs<Align>(rule, name, {"keep", "direction"})};
      }
    }
    map.ik = valueAs<bool>(json_.value("ik", Json(true)), "ik");
    map.donorReference = referenceOf(json_.value("donorRef", Json("auto")));
    return map;
  }

 private:
  NodeId bone(const std::string& name) const { return boneCalled(target_, name, "map.unknown-bone", "the target"); }

  Chain listed(const Json& names, const std::string& place) const {
    Chain bones;
    for (const std::string& name : valueAs<std::vector<std::string>>(names, place)) bones.push_back(bone(name));
    return bones;
  }

  static DonorReference referenceOf(const Json& value) {
    if (!value.is_object()) return {valueAs<DonorReference::Kind>(value, "donorRef", {"auto", "bind"})};
    DonorReference reference{DonorReference::Kind::Clip, valueAs<std::string>(value.value("clip", Json()), "clip")};
    if (value.contains("time")) reference.time = valueAs<double>(value["time"], "time");
    return reference;
  }

  std::optional<BoneMap> withAvatars() const {
    const Json& avatars = objectAt(json_, "avatars");
    if (avatars.empty()) return std::nullopt;
    try {
      Avatar own = avatarOf(objectAt(avatars, "target"), target_, report_);
      readTwist(json_, target_, own, report_);
      return mapHumanoids(target_, own, donor_, avatarOf(objectAt(avatars, "donor"), donor_, report_));
    } catch (const Error& error) {
      if (error.code() != "avatar.no-hips") throw;
      report_.warn("map.avatars-unfit", "its avatars do not fit these rigs, so the rules for humanoids are off");
      return std::nullopt;
    }
  }

  const Json& json_;
  const Rig& target_;
  const Rig& donor_;
  Report& report_;
};

// VRM 1.0 counts a thumb from its metacarpal.
std::string roleNameInVrm1(std::string name) {
  for (const auto& [from, to] :
       {std::pair("ThumbProximal", "ThumbIntermediate"), std::pair("ThumbMetacarpal", "ThumbProximal")}) {
    if (const size_t at = name.find(from); at != name.npos) return name.substr(0, at) + to;
  }
  return name;
}

}  // namespace

Avatar avatarFromNames(const Rig& rig, const std::vector<std::pair<std::string, std::string>>& names, Report& report) {
  Avatar avatar = bonesFromNames(rig, names, report);
  completeAvatar(rig, avatar);
  return avatar;
}

std::optional<Avatar> avatarOfVrm(const Rig& rig) {
  const Extension* extension = rig.model.extension("VRMC_vrm");
  if (!extension) extension = rig.model.extension("VRM");
  if (!extension) extension = rig.model.extension("VRMC_vrm_animation");
  if (!extension) return std::nullopt;
  const Json json = parseJson(extension->json);
  const Json::json_pointer list("/humanoid/humanBones");
  if (!json.contains(list)) return std::nullopt;
  Avatar avatar;
  for (const auto& [key, entry] : json[list].items()) {
    const auto link = std::ranges::find(extension->links, (list / key / "node").to_string(), &Link::at);
    const bool named = entry.contains("bone") && entry["bone"].is_string();
    const std::optional<Role> role = roleCalled(named ? entry["bone"].get<std::string>() : roleNameInVrm1(key));
    if (role && link != extension->links.end()) avatar.bones[*role] = NodeId(link->index);
  }
  if (!avatar[Trunk::Hips]) return std::nullopt;
  completeAvatar(rig, avatar);
  return avatar;
}

Avatar readAvatar(ByteView bytes, const Rig& rig, Report& report) {
  return avatarOf(parseDocument(bytes, kVersion), rig, report);
}

std::string writeAvatar(const Rig& rig, const Avatar& avatar) { return toPrettyText(toJson(rig, avatar)); }

BoneMap readBoneMap(ByteView bytes, const Rig& target, const Rig& donor, Report& report) {
  return MapReader(parseDocument(bytes, kVersion), target, donor, report).read();
}

std::string writeBoneMap(const Rig& target, const Rig& donor, const BoneMap& map) {
  Json json{{"version", kVersion},
            {"_comment", "bones: each bone of the target, and the donor's bone that drives it"},
            {"root", target.name(map.target.root)}};
  for (const NodeId id : target.order) {
    if (map.donorOf(id)) json["bones"][target.name(id)] = donor.name(map.donorOf(id));
  }
  for (const Leg& leg : map.target.legs) json["legs"].push_back(target.name(leg.foot()));
  if (map.targetAvatar) {
    const Json own = toJson(target, *map.targetAvatar);
    if (own.contains("twist")) json["twist"] = own["twist"];
    json["avatars"] = {{"target", own}, {"donor", toJson(donor, *map.donorAvatar)}};
  }
  return toPrettyText(json);
}

std::string describe(const TransferChoices& choices) {
  const Json block = toJson(choices);
  return block.empty() ? "" : toText(block);
}

const std::vector<std::string_view>& rootMotionNames() {
  static const std::vector<std::string_view> names{"auto", "hips", "root", "none"};
  return names;
}

}  // namespace smelt::rig
