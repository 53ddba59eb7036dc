#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "assembly/faces.h"
#include "model/references.h"
#include "smelt/outfit.h"

namespace smelt {
namespace {

[[noreturn]] void rejectUnknown(const std::string& part, std::string_view what, uint32_t index) {
  throw Error("outfit.unknown-source", fmt::format("part \"{}\" has no {} {}", part, what, index));
}

template <class T>
Id<T> findNamed(const Table<T>& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &T::name);
  return found == table.end() ? Id<T>() : Id<T>(found - table.begin());
}

}  // namespace

uint32_t PartRemap::indexOf(Kind kind, uint32_t source) const {
  const std::vector<uint32_t>& ids = ids_[static_cast<size_t>(kind)];
  if (source >= ids.size()) rejectUnknown(id_, nameOf(kind), source);
  return ids[source];
}

std::optional<VertexRef> PartRemap::vertex(const VertexRef& source) const {
  VertexRef result{mesh(source.mesh), source.primitive, source.vertex};
  const std::vector<Primitive>& primitives = source_->meshes[source.mesh].primitives;
  if (source.primitive >= primitives.size()) rejectUnknown(id_, "primitive", source.primitive);
  if (source.vertex >= primitives[source.primitive].vertexCount()) rejectUnknown(id_, "vertex", source.vertex);
  const auto end = vertices_.upper_bound({source.mesh, source.primitive});
  for (auto at = vertices_.lower_bound({source.mesh, 0}); at != end; ++at) {
    const std::vector<uint32_t>& numbers = at->second;
    if (at->first.second != source.primitive) {
      result.primitive -= numbers.empty();
    } else {
      result.vertex = numbers.empty() ? kNoIndex : numbers[source.vertex];
    }
  }
  return result.vertex == kNoIndex ? std::nullopt : std::optional(result);
}

std::optional<uint32_t> PartRemap::face(uint32_t source) const {
  if (source >= faceCount(*source_)) rejectUnknown(id_, "face", source);
  const auto hidden = std::ranges::lower_bound(hiddenFaces_, source);
  if (hidden != hiddenFaces_.end() && *hidden == source) return std::nullopt;
  return firstFace_ + source - static_cast<uint32_t>(hidden - hiddenFaces_.begin());
}

MorphId PartRemap::morph(std::string_view name) const {
  const std::string wanted = prefix_ + std::string(name);
  for (const uint32_t index : ids_[static_cast<size_t>(Kind::Morph)]) {
    if (index != kNoIndex && result_->morphs[index].name == wanted) return MorphId(index);
  }
  return {};
}

std::string PartRemap::boneName(std::string_view source) const {
  const NodeId id = findNamed(source_->nodes, source);
  return id ? result_->nodes[bone(id)].name : std::string(source);
}

std::string PartRemap::ikName(std::string_view source) const {
  const IkChainId id = findNamed(source_->ikChains, source);
  return id && ikChain(id) ? result_->ikChains[ikChain(id)].name : std::string(source);
}

PartialPose PartRemap::pose(const PartialPose& source) const {
  const auto mapAll = [&](auto& items, auto member) {
    for (auto& item : items) {
      [&]<class T>(Id<T>& held) {
        const std::vector<uint32_t>& ids = ids_[static_cast<size_t>(kindOf<T>())];
        held.index = held.index < ids.size() ? ids[held.index] : kNoIndex;
      }(item.*member);
    }
    std::erase_if(items, [&](const auto& item) { return !(item.*member); });
  };
  PartialPose result = source;
  mapAll(result.bones, &std::pair<NodeId, Transform>::first);
  mapAll(result.morphs, &std::pair<MorphId, float>::first);
  mapAll(result.ikEnabled, &std::pair<IkChainId, bool>::first);
  std::erase_if(result.namedFrames, [&](const NamedMaterialFrame& named) {
    uint32_t index = kNoIndex;
    const char* end = named.material.data() + named.material.size();
    if (named.material.empty() || std::from_chars(named.material.data(), end, index).ptr != end) return false;
    result.frames.push_back({MaterialId(index), named.frame, named.sprite});
    return true;
  });
  mapAll(result.frames, &MaterialFrame::material);
  return result;
}

PoseSampler PartRemap::sampler(PoseSampler source) const {
  return {source.duration, [part = *this, at = std::move(source.at)](float time) { return part.pose(at(time)); }};
}

const PartRemap& Outfit::part(std::string_view id) const {
  const auto found = std::ranges::find(parts, id, &PartRemap::id);
  if (found == parts.end()) throw Error("outfit.unknown-part", fmt::format("the outfit has no part \"{}\"", id));
  return *found;
}

Morph remapMorph(const Morph& source, const PartRemap& part) {
  if (source.type >= Morph::Type::Custom) {
    throw Error("outfit.unknown-morph",
                fmt::format("morph \"{}\" of part \"{}\" is of a custom type", source.name, part.id()),
                "Assemble with a MorphRemapper that knows it.");
  }
  Morph morph = source;
  std::erase_if(morph.targets, [&](const Morph::Target& it) { return !part.mesh(it.mesh); });
  std::erase_if(morph.impulses, [&](const Morph::Impulse& it) { return !part.rigidBody(it.body); });
  for (Morph::Target& it : morph.targets) it.mesh = part.mesh(it.mesh);
  for (Morph::BoneOffset& it : morph.bones) it.node = part.bone(it.node);
  for (Morph::MaterialOffset& it : morph.materials) it.material = part.material(it.material);
  for (MaterialFrame& it : morph.frames) it.material = part.material(it.material);
  for (Morph::Impulse& it : morph.impulses) it.body = part.rigidBody(it.body);
  for (Morph::Member& it : morph.members) it.morph = it.morph ? part.morph(it.morph) : it.morph;
  if (morph.type != Morph::Type::Flip) std::erase_if(morph.members, [](const Morph::Member& it) { return !it.morph; });
  return morph;
}

}  // namespace smelt
