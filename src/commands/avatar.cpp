#include "commands/avatar.h"

#include <fmt/core.h>

#include "avatar/rig_files.h"
#include "core/decode_text.h"
#include "core/rounding.h"
#include "core/text.h"
#include "image/codec.h"
#include "io/load_model.h"
#include "io/save_model.h"
#include "model/bone_names.h"
#include "render/callouts.h"
#include "reports/pictures.h"
#include "retarget/rig_matching.h"

namespace smelt {
namespace {

using rig::Avatar;
using rig::Rig;
using rig::Role;

Metrics compare(const Rig& rig, const Avatar& own, const Avatar& unity) {
  const auto nameOf = [&](NodeId id) { return id ? rig.name(id) : "(none)"; };
  MetricList differences;
  size_t agreeing = 0;
  for (Role role = 0; role < rig::kRoles; ++role) {
    if (own.bones[role] == unity.bones[role]) {
      agreeing += bool(own.bones[role]);
    } else {
      differences.emplace_back(Metrics{
          {"role", rig::roleNames()[role]}, {"shape", nameOf(own.bones[role])}, {"unity", nameOf(unity.bones[role])}});
    }
  }
  return {{"agreeing", agreeing}, {"differences", differences}};
}

void reportBones(const Rig& rig, const Avatar& avatar, Report& report) {
  report.set("root", rig.name(avatar.root));
  for (Role role = 0; role < rig::kRoles; ++role) {
    if (avatar.bones[role])
      report.append("bones", Metrics{{"role", rig::roleNames()[role]}, {"bone", rig.name(avatar.bones[role])}});
  }
  MetricList twist;
  for (const auto& [helper, role] : avatar.twist)
    twist.emplace_back(Metrics{{"bone", rig.name(helper)}, {"follows", rig::roleNames()[role]}});
  report.set("twist", twist);
  MetricList outside;
  for (const NodeId id : rig::bonesOutside(rig, avatar)) outside.emplace_back(rig.name(id));
  report.set("notPartOfTheBody", outside);
}

Bytes pictureOf(const Rig& rig, const Avatar& avatar, Report& report) {
  std::vector<Callout> callouts;
  for (Role role = 0; role < rig::kRoles; ++role) {
    if (const NodeId id = avatar.bones[role])
      callouts.push_back({id, fmt::format("{}: {}", rig::roleNames()[role], bareName(rig.name(id)))});
  }
  const rig::Body body = rig::bodyOf(rig, avatar);
  return encodePng(drawCallouts(Renderer(rig.model, report),
                                turned(rig.model, bindPose(rig.model), glm::quat(body.facing * body.upright)),
                                callouts));
}

// The block is the user's own work, so a file that may hold one is not replaced unread.
rig::TransferChoices transferIn(const Path& file, const Rig& rig, Files& files) {
  const SharedBytes bytes = files.read(file);
  if (decodeText(*bytes).find("transfer") == std::string_view::npos) return {};
  try {
    Report ignored;
    return rig::readAvatar(*bytes, rig, ignored).transfer;
  } catch (const Error& error) {
    throw Error(error.code(), "stays as it is, since its transfer block would be lost: " + error.message().text,
                "Fix it, remove it, or give -o another name.")
        .in(file);
  }
}

}  // namespace

Settings declare(AvatarJob& job) {
  return Settings{
             {.flag = "MODEL", .field = &job.input, .help = "A rigged humanoid, in any format"},
             {.flag = "-o,--output FILE",
              .field = &job.output,
              .help = "Write the .avatar.json; one that is there keeps its transfer block"},
             {.flag = "--meta FILE",
              .field = &job.meta,
              .help = "Compare with Unity's map in this .meta, and take that"},
             {.flag = "--picture PNG", .field = &job.picture, .help = "Draw the labelled skeleton"},
         } +
         declareLookups(job.unreal);
}

void describeAvatar(const AvatarJob& job, Report& report) {
  checkFlagExtension(job.output, "-o", ".json");
  checkFlagExtension(job.picture, "--picture", ".png");
  Files files;
  Report own;
  report.attempt(job.input, [&] {
    const Model model = loadModel(job.input, files, own, {.unreal = job.unreal});
    const Rig rig(model);
    std::optional<Avatar> avatar = rig::avatarOfVrm(rig);
    report.set("source", job.meta ? "unity" : avatar ? "vrm" : "shape");
    try {
      if (!avatar) avatar = classifyAndReport(rig, rig::findBody(rig), own);
    } catch (const Error& error) {
      if (!job.meta) throw;
      own.warn("avatar.doubtful", "without Unity's map it " + error.message().text);
    }
    if (job.meta) {
      const Avatar unity = loadAvatar({}, *job.meta, rig, files, report);
      report.set("unity", compare(rig, avatar.value_or(Avatar()), unity));
      avatar = unity;
    }
    if (!avatar->evidence.empty()) report.set("evidence", avatar->evidence);
    report.set("confidence", roundedTo(avatar->confidence, 100));
    reportBones(rig, *avatar, report);
    if (job.output && files.exists(*job.output)) avatar->transfer = transferIn(*job.output, rig, files);
    if (job.picture) writeOutput(*job.picture, pictureOf(rig, *avatar, own), Replace::Named);
    if (job.output) writeOutput(*job.output, asBytes(rig::writeAvatar(rig, *avatar)), Replace::Named);
    if (job.output) report.set("output", *job.output);
  });
  report.addMessages(own, job.input);
}

}  // namespace smelt
