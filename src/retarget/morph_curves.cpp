#include "retarget/morph_curves.h"

#include <algorithm>

#include "core/text.h"
#include "model/pose.h"

namespace smelt {
namespace {

struct MorphName {
  std::string name;
  std::string key;
};

std::string plainFormOf(std::string_view name) {
  std::string key = toLower(name);
  std::erase_if(key, [](char c) { return c == '_' || c == ' ' || c == '-' || c == '.'; });
  return key;
}

// "Smile.L", "Smile.Left" and "Smile.001" are whole names, and "blendShape1.Smile" is not.
std::string morphKeyOf(std::string_view name) {
  const size_t dot = name.find_last_of(".:|");
  const std::string tail = plainFormOf(name.substr(dot + 1));
  return dot != name.npos && name.size() - dot > 4 && tail != "left" && tail != "right" ? tail : plainFormOf(name);
}

// What tells "Eye.Open" from "Mouth.Open" is no prefix either.
std::vector<MorphName> morphNamesOf(const Mesh& mesh) {
  std::vector<MorphName> names;
  std::map<std::string, size_t> uses;
  for (size_t t = 0; t < mesh.targetCount(); ++t) {
    const std::string name = mesh.targetNames.empty() ? mesh.name + " #" + std::to_string(t) : mesh.targetNames[t];
    ++uses[names.emplace_back(MorphName{name, morphKeyOf(name)}).key];
  }
  for (MorphName& morph : names) {
    if (uses[morph.key] > 1) morph.key = plainFormOf(morph.name);
  }
  return names;
}

void addColumn(const Track& track, size_t column, const MorphName& morph, std::map<std::string, MorphCurve>& curves) {
  Track keys{{}, {}, Track::Property::Weights, track.interpolation, track.times};
  for (size_t at = column; at < track.values.size(); at += widthOf(track)) keys.values.push_back(track.values[at]);
  if (std::ranges::any_of(keys.values, [](float weight) { return weight != 0; }))
    curves.try_emplace(morph.key, MorphCurve{morph.name, std::move(keys)});
}

}  // namespace

std::map<std::string, MorphCurve> morphCurvesOf(const Model& model, const Clip& clip) {
  std::map<NodeId, std::string> expressions;
  if (const Extension* vrma = model.extension("VRMC_vrm_animation")) {
    for (const Link& link : vrma->links) {
      const std::string path = link.at.substr(0, link.at.rfind('/'));
      if (path.starts_with("/expressions/")) expressions[NodeId(link.index)] = path.substr(path.rfind('/') + 1);
    }
  }
  std::map<std::string, MorphCurve> curves;
  for (const Track& track : clip.tracks) {
    if (!track.node) continue;
    if (track.property == Track::Property::Translation && expressions.contains(track.node))
      addColumn(track, 0, {expressions[track.node], morphKeyOf(expressions[track.node])}, curves);
    if (track.property != Track::Property::Weights) continue;
    const std::vector<MorphName> names = morphNamesOf(model.meshes[model.nodes[track.node].mesh]);
    for (size_t t = 0; t < names.size(); ++t) addColumn(track, t, names[t], curves);
  }
  return curves;
}

std::set<std::string> addMorphTracks(const Model& model, const std::map<std::string, MorphCurve>& curves, double fps,
                                     Clip& clip) {
  std::set<std::string> unused;
  for (const auto& [key, curve] : curves) unused.insert(curve.name);
  for (size_t i = 0; i < model.nodes.size() && !curves.empty(); ++i) {
    const Node& node = model.nodes[i];
    if (!node.mesh) continue;
    const Mesh& mesh = model.meshes[node.mesh];
    std::map<size_t, const Track*> sources;
    std::set<float> times;
    const std::vector<MorphName> names = morphNamesOf(mesh);
    for (size_t t = 0; t < names.size(); ++t) {
      auto found = curves.find(plainFormOf(names[t].name));
      if (found == curves.end()) found = curves.find(names[t].key);
      if (found == curves.end()) continue;
      const Track& keys = *(sources[t] = &found->second.keys);
      unused.erase(found->second.name);
      times.insert(keys.times.begin(), keys.times.end());
      for (int f = 0; keys.interpolation == Interpolation::CubicSpline && f / fps < keys.times.back(); ++f)
        times.insert(static_cast<float>(f / fps));
    }
    if (sources.empty()) continue;
    const bool steps =
        std::ranges::all_of(sources, [](const auto& it) { return it.second->interpolation == Interpolation::Step; });
    Track track{{},
                NodeId(i),
                Track::Property::Weights,
                steps ? Interpolation::Step : Interpolation::Linear,
                {times.begin(), times.end()}};
    std::vector<float> weights = node.weights.empty() ? mesh.weights : node.weights;
    weights.resize(mesh.targetCount());
    for (const float time : times) {
      for (const auto& [target, keys] : sources) sampleTrack(*keys, time, {&weights[target], 1});
      track.values.insert(track.values.end(), weights.begin(), weights.end());
    }
    clip.tracks.push_back(std::move(track));
  }
  return unused;
}

}  // namespace smelt
