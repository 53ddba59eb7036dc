#pragma once

#include "model/model.h"

namespace smelt {

/// How far a clip may move any vertex from where the source has it, as a share of the size of what it animates: 1.8 mm
/// on a character whose diagonal is 2 m. Whatever stands still on the ground gets a third of that.
constexpr float kClipError = 0.0009f;

/// Drops keys and rounds values, so that the clips compress well. `tolerance` scales kClipError.
///
/// A clip keeps its length and the times of its steps, and ends as it starts if it did before. A track that holds the
/// rest pose goes only if no clip of the model moves that property, and the model has a mesh to be played on.
void compressClips(Model& model, float tolerance);

}  // namespace smelt
