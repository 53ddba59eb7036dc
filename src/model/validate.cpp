#include "model/validate.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/limits.h"
#include "model/hierarchy.h"
#include "model/references.h"
#include "platform/error.h"

namespace smelt {
namespace {

[[noreturn]] void reject(const char* code, const Model& model, Kind kind, size_t index, const std::string& fault) {
  throw Error(code, describe(model, {kind, static_cast<uint32_t>(index)}) + " " + fault,
              "The file is damaged, or its exporter is at fault. Export it again.");
}

void checkReferences(const Model& model) {
  forEachReference(model, [&](const Reference& reference) {
    const size_t count = tableSize(model, reference.target.kind);
    if (reference.target.index < count) return;
    reject("model.index-range", model, reference.owner.kind, reference.owner.index,
           fmt::format("refers to {} {}, but the count of those is {}", nameOf(reference.target.kind),
                       reference.target.index, count));
  });
}

void checkHierarchy(const Model& model) {
  std::vector<bool> placed(model.nodes.size());
  for (const Node& node : model.nodes) {
    for (const NodeId child : node.children) {
      if (placed[child.index]) {
        reject("model.node-cycle", model, Kind::Node, child.index, "has two parents, or is part of a cycle");
      }
      placed[child.index] = true;
    }
  }
  std::vector<size_t> depths(model.nodes.size());
  for (const NodeId id : parentsFirst(model)) {
    if (++depths[id.index] > limits::kNodeDepth) {
      throw Error("model.too-deep", fmt::format("nodes are nested more than {} deep", limits::kNodeDepth));
    }
    for (const NodeId child : model.nodes[id].children) depths[child.index] = depths[id.index];
  }
  if (const auto unreached = std::ranges::find(depths, 0); unreached != depths.end()) {
    reject("model.node-cycle", model, Kind::Node, unreached - depths.begin(), "has a cycle among its parents");
  }
}

// Returns how many joints a skin needs for this mesh.
size_t checkMesh(const Model& model, size_t index) {
  const Mesh& mesh = model.meshes[index];
  const auto fault = [&](const char* code, const std::string& text) { reject(code, model, Kind::Mesh, index, text); };
  size_t jointsNeeded = 0;
  for (const Primitive& primitive : mesh.primitives) {
    const size_t count = primitive.vertexCount();
    const auto expectEntries = [&](size_t entries) {
      return [&, entries](const auto& stream, size_t width) {
        if (stream.size() == entries * width) return;
        fault("model.stream-length",
              fmt::format("has {} positions, but {} of another attribute", entries, stream.size() / width));
      };
    };
    forEachVertexStream(primitive, expectEntries(count));
    for (const MorphTarget& target : primitive.targets) {
      forEachOffsetStream(target, expectEntries(entryCount(target, count)));
      const std::vector<uint32_t>& listed = target.vertices;
      if (!listed.empty() &&
          (listed.back() >= count || std::ranges::adjacent_find(listed, std::greater_equal()) != listed.end()))
        fault("model.morphs", "has a sparse morph whose vertices are out of order or out of range");
    }
    if (primitive.indices.empty() || primitive.indices.size() % cornersOf(primitive.topology)) {
      fault("model.stream-length", fmt::format("has a primitive with {} indices", primitive.indices.size()));
    }
    if (const uint32_t last = std::ranges::max(primitive.indices); last >= count) {
      fault("model.index-range", fmt::format("uses vertex {}, which is out of range: it has {} vertices", last, count));
    }
    if (primitive.targets.size() != mesh.targetCount()) fault("model.morphs", "has primitives with different morphs");
    for (const InfluenceSet& set : primitive.influences) {
      if (set.joints.size() != count || set.weights.size() != count) fault("model.skin", "has joints without weights");
      for (const glm::u16vec4& joints : set.joints) {
        jointsNeeded = std::max<size_t>(jointsNeeded, 1 + std::max({joints.x, joints.y, joints.z, joints.w}));
      }
    }
  }
  for (const size_t count : {mesh.weights.size(), mesh.targetNames.size()}) {
    if (count && count != mesh.targetCount()) fault("model.morphs", "has not one weight and name for each morph");
  }
  return jointsNeeded;
}

void checkNode(const Model& model, size_t index, const std::vector<size_t>& jointsNeeded) {
  const Node& node = model.nodes[index];
  if (!node.mesh) return;
  const auto fault = [&](const char* code, const std::string& text) { reject(code, model, Kind::Node, index, text); };
  if (node.skin && jointsNeeded[node.mesh.index] > model.skins[node.skin].joints.size()) {
    fault("model.index-range", fmt::format("has a mesh that uses joint {}, but a skin of {} joints",
                                           jointsNeeded[node.mesh.index] - 1, model.skins[node.skin].joints.size()));
  }
  if (!node.weights.empty() && node.weights.size() != model.meshes[node.mesh].targetCount()) {
    fault("model.morphs", "has not one weight for each morph");
  }
  for (const NamedStream& stream : node.instances) {
    const NamedStream& first = node.instances[0];
    const bool isVector = stream.name == "TRANSLATION" || stream.name == "SCALE";
    const uint32_t components = isVector ? 3 : stream.name == "ROTATION" ? 4 : stream.components;
    if (stream.components != components ||
        stream.values.size() * first.components != first.values.size() * components) {
      fault("model.stream-length", "has instance attributes of the wrong size");
    }
  }
}

size_t valuesPerKey(const Model& model, const Track& track) {
  if (track.property != Track::Property::Weights) return track.property == Track::Property::Rotation ? 4 : 3;
  const MeshId mesh = model.nodes[track.node].mesh;
  return mesh ? model.meshes[mesh].targetCount() : 0;
}

void checkClip(const Model& model, size_t index) {
  const auto fault = [&](const std::string& text) { reject("model.track", model, Kind::Clip, index, text); };
  for (const Track& track : model.clips[index].tracks) {
    const bool finite = std::ranges::all_of(track.times, [](float time) { return std::isfinite(time); });
    if (track.times.empty() || !finite || !std::ranges::is_sorted(track.times)) fault("has key times that do not rise");
    if (track.property == Track::Property::Other) continue;
    if (!track.node) fault("has a track without a node");
    const size_t groups = track.interpolation == Interpolation::CubicSpline ? 3 : 1;
    const size_t expected = track.times.size() * groups * valuesPerKey(model, track);
    if (track.values.size() != expected || expected == 0) {
      fault(fmt::format("has a track of {} keys with {} values, not {}", track.times.size(), track.values.size(),
                        expected));
    }
  }
}

void checkDynamics(const Model& model) {
  const auto require = [&]<class T>(const Table<T>& table, auto whole) {
    for (size_t i = 0; i < table.size(); ++i) {
      if (!whole(table[i])) reject("model.dynamics", model, kindOf<T>(), i, "does not say what it acts on");
    }
  };
  const auto allSet = [](const auto& items, auto member) {
    return std::ranges::all_of(items, [&](const auto& item) { return static_cast<bool>(item.*member); });
  };
  require(model.constraints,
          [](const Constraint& it) { return it.node && (it.source || it.type >= Constraint::Type::FixedAxis); });
  require(model.ikChains,
          [&](const IkChain& it) { return it.controller && it.effector && allSet(it.links, &IkLink::node); });
  require(model.closures, [](const Closure& it) { return it.first && it.second && it.first != it.second; });
  require(model.anchors, [](const Anchor& it) { return static_cast<bool>(it.node); });
  require(model.morphs, [&](const Morph& it) {
    return allSet(it.targets, &Morph::Target::mesh) && allSet(it.bones, &Morph::BoneOffset::node) &&
           allSet(it.materials, &Morph::MaterialOffset::material) && allSet(it.frames, &MaterialFrame::material) &&
           allSet(it.impulses, &Morph::Impulse::body);
  });
}

}  // namespace

void validate(const Model& model) {
  checkReferences(model);
  checkHierarchy(model);
  checkDynamics(model);
  std::vector<size_t> jointsNeeded;
  for (size_t i = 0; i < model.meshes.size(); ++i) jointsNeeded.push_back(checkMesh(model, i));
  for (size_t i = 0; i < model.skins.size(); ++i) {
    const Skin& skin = model.skins[i];
    if (skin.joints.empty() || skin.inverseBinds.size() != skin.joints.size() ||
        std::ranges::count(skin.joints, NodeId())) {
      reject("model.skin", model, Kind::Skin, i, "needs joints, and a bind matrix for each");
    }
  }
  for (size_t i = 0; i < model.nodes.size(); ++i) checkNode(model, i, jointsNeeded);
  for (size_t i = 0; i < model.clips.size(); ++i) checkClip(model, i);
}

}  // namespace smelt
