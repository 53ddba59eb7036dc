#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "assembly/faces.h"
#include "core/first_equal.h"
#include "smelt/outfit.h"

namespace smelt {
namespace {

[[noreturn]] void reject(const char* code, const OutfitPart& part, const std::string& fault) {
  throw Error(code, fmt::format("part \"{}\" {}", part.id, fault)).in(part.file);
}

void requireModel(const OutfitPart& part) {
  if (!part.model) reject("outfit.invalid", part, "has no model");
}

void checkTolerance(float tolerance) {
  if (!std::isfinite(tolerance) || tolerance <= 0) {
    throw Error("outfit.invalid", fmt::format("the bind tolerance must be a positive number, not {}", tolerance));
  }
}

void checkBone(const OutfitPart& part, NodeId bone) {
  if (bone.index >= part.model->nodes.size()) {
    reject("outfit.unknown-bone", part, fmt::format("has no bone {}", bone.index));
  }
}

void tidy(OutfitPart& part) {
  if (part.id.find_first_not_of(" \t\n\v\f\r") == part.id.npos) reject("outfit.part-id", part, "needs an id");
  requireModel(part);
  if (!part.boneMap.empty()) checkBone(part, part.boneMap.rbegin()->first);
  std::vector<uint32_t>& hidden = part.hiddenFaces;
  if (hidden.empty()) return;
  if (!std::ranges::is_sorted(hidden)) std::ranges::sort(hidden);
  hidden.erase(std::unique(hidden.begin(), hidden.end()), hidden.end());
  if (const size_t faces = faceCount(*part.model); hidden.back() >= faces) {
    reject("outfit.face-range", part, fmt::format("hides face {}, but has {} faces", hidden.back(), faces));
  }
}

size_t mix(size_t hash, size_t value) { return (hash ^ value) * 0x9E3779B97F4A7C15 + (hash >> 29); }

}  // namespace

OutfitRequest::OutfitRequest(std::vector<OutfitPart> parts, float bindTolerance) : bindTolerance_(bindTolerance) {
  checkTolerance(bindTolerance);
  if (parts.empty()) throw Error("outfit.invalid", "an outfit needs a body");
  if (!parts[0].boneMap.empty()) reject("outfit.body-bone-map", parts[0], "is the body, whose bones cannot be mapped");
  const auto hashOfId = [&](size_t i) {
    const size_t hash = std::hash<std::string>()(parts[i].id);
    hash_ = mix(hash_, hash);
    return hash;
  };
  const std::vector<uint32_t> first =
      firstEqual(parts.size(), hashOfId, [&](size_t a, size_t b) { return parts[a].id == parts[b].id; });
  for (size_t i = 0; i < parts.size(); ++i) {
    OutfitPart& part = parts[i];
    tidy(part);
    if (first[i] != i) reject("outfit.part-id", part, "is listed twice");
    hash_ = mix(mix(mix(hash_, std::hash<SharedModel>()(part.model)), part.revision), part.hiddenFaces.size());
  }
  parts_ = std::make_shared<const std::vector<OutfitPart>>(std::move(parts));
}

bool OutfitRequest::operator==(const OutfitRequest& other) const {
  return hash_ == other.hash_ && bindTolerance_ == other.bindTolerance_ &&
         (parts_ == other.parts_ || *parts_ == *other.parts_);
}

PartBuilder& PartBuilder::mapBone(std::string_view source, std::string target) {
  const auto& nodes = part_.model->nodes;
  // A mesh's node may have the name of a bone.
  auto found = std::ranges::find_if(nodes, [&](const Node& node) { return node.name == source && !node.mesh; });
  if (found == nodes.end()) found = std::ranges::find(nodes, source, &Node::name);
  if (found == nodes.end()) reject("outfit.unknown-bone", part_, fmt::format("has no bone \"{}\" to map", source));
  return mapBone(NodeId(found - nodes.begin()), std::move(target));
}

PartBuilder& PartBuilder::mapBone(NodeId source, std::string target) {
  checkBone(part_, source);
  part_.boneMap[source] = std::move(target);
  return *this;
}

PartBuilder& PartBuilder::matchBodyBones(bool enabled) {
  part_.matchBodyBones = enabled;
  return *this;
}

PartBuilder& PartBuilder::includeDynamics(bool enabled) {
  part_.includeDynamics = enabled;
  return *this;
}

PartBuilder& PartBuilder::hideFaces(const std::vector<uint32_t>& faces) {
  part_.hiddenFaces.insert(part_.hiddenFaces.end(), faces.begin(), faces.end());
  return *this;
}

PartBuilder& PartBuilder::region(std::string name, std::vector<uint32_t> faces) {
  regions_[std::move(name)] = std::move(faces);
  return *this;
}

PartBuilder& PartBuilder::hideRegions(const std::vector<std::string>& names) {
  hiddenRegions_.insert(hiddenRegions_.end(), names.begin(), names.end());
  return *this;
}

PartBuilder& PartBuilder::file(std::string name) {
  part_.file = std::move(name);
  return *this;
}

OutfitPart PartBuilder::finish() {
  for (const std::string& name : hiddenRegions_) {
    const auto found = regions_.find(name);
    if (found == regions_.end()) reject("outfit.unknown-region", part_, fmt::format("has no region \"{}\"", name));
    hideFaces(found->second);
  }
  return std::move(part_);
}

OutfitBuilder::OutfitBuilder(std::string bodyId, SharedModel body, int64_t revision, const Configure& configure) {
  parts_.reserve(4);
  part(std::move(bodyId), std::move(body), revision, configure);
}

OutfitBuilder& OutfitBuilder::part(std::string id, SharedModel model, int64_t revision, const Configure& configure) {
  OutfitPart added{std::move(id), std::move(model), revision};
  requireModel(added);
  if (configure) {
    PartBuilder builder(std::move(added));
    configure(builder);
    added = builder.finish();
  }
  // Parts are large to move, and a builder is short-lived, so it grows in long strides.
  if (parts_.size() == parts_.capacity()) parts_.reserve(8 * parts_.size());
  parts_.push_back(std::move(added));
  return *this;
}

OutfitBuilder& OutfitBuilder::bindTolerance(float tolerance) {
  checkTolerance(tolerance);
  bindTolerance_ = tolerance;
  return *this;
}

OutfitRequest OutfitBuilder::build() const { return OutfitRequest(parts_, bindTolerance_); }

}  // namespace smelt
