#pragma once

#include <map>
#include <set>
#include <string>

#include "model/model.h"

namespace smelt {

/// One morph's weight through a clip, as a track of one value for each key.
struct MorphCurve {
  std::string name;
  Track keys;
};

/// The morphs that the clip moves, by a form of the name that ignores case, punctuation and a prefix such as
/// "blendShape1.". The expressions of a VRM animation count as morphs.
std::map<std::string, MorphCurve> morphCurvesOf(const Model& model, const Clip& clip);

/// Adds to `clip` a track for each of the model's meshes that has a morph of one of those names. Returns the names that
/// no mesh has. Curves are sampled at `fps`.
std::set<std::string> addMorphTracks(const Model& model, const std::map<std::string, MorphCurve>& curves, double fps,
                                     Clip& clip);

}  // namespace smelt
