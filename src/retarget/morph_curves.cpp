#include "retarget/morph_curves.h"

#include <algorithm>

#include "core/text.h"
#include "model/pose.h"

namespace smelt {
namespace {

std::string morphKeyOf(std::string_view name) {
  // "Smile.L" and "Smile.001" are whole names, and "blendShape1.Smile" is not.
  const size_t dot = name.find_last_of(".:|");
  std::string key = toLower(dot != name.npos && name.size() - dot > 4 ? name.substr(dot + 1) : name);
  std::erase_if(key, [](char c) { return c == '_' || c == ' ' || c == '-' || c == '.'; });
  return key;
}

void addColumn(const Track& track, size_t column, const std::string& name, std::map<std::string, MorphCurve>& curves) {
  Track keys{{}, {}, Track::Property::Weights, track.interpolation, track.times};
  for (size_t at = column; at < track.values.size(); at += widthOf(track)) keys.values.push_back(track.values[at]);
  if (std::ranges::any_of(keys.values, [](float weight) { return weight != 0; }))
    curves.try_emplace(morphKeyOf(name), MorphCurve{name, std::move(keys)});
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
      addColumn(track, 0, expressions[track.node], curves);
    if (track.property != Track::Property::Weights) continue;
    const Mesh& mesh = model.meshes[model.nodes[track.node].mesh];
    for (size_t t = 0; t < mesh.targetCount(); ++t)
      addColumn(track, t, mesh.targetNames.empty() ? mesh.name + " #" + std::to_string(t) : mesh.targetNames[t],
                curves);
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
    for (size_t t = 0; t < mesh.targetCount(); ++t) {
      const auto found = curves.find(
          morphKeyOf(mesh.targetNames.empty() ? mesh.name + " #" + std::to_string(t) : mesh.targetNames[t]));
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
