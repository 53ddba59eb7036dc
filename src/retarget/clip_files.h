#pragma once

#include "core/report.h"
#include "model/model.h"

/// Clips that ship in files of their own, which all characters on one skeleton share.
namespace smelt {

/// The model without its skin's shape. Its nodes keep their ids, and its meshes only the names of their morphs.
/// Whatever is worked out on that is the same for every character on the skeleton.
Model bareSkeletonOf(const Model& model);

/// Marks a clip, and whatever edits make of it, for `takeClipFiles`.
void markAsLibraryClip(Clip& clip);

/// Moves clips out of the model, into models that hold only them and the skeleton: the marked ones into one, or with
/// `eachApart` every clip into its own. Tracks that need the model's meshes or materials stay, in a clip of the same
/// name.
std::vector<Model> takeClipFiles(Model& model, bool eachApart, Report& report);

}  // namespace smelt
