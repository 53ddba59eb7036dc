#pragma once

#include <optional>

#include "bake/image_uses.h"
#include "engine/importer.h"
#include "importers/model/model_recipe.h"

/// The two cached steps of a model. Reading it yields its images, its parts, and a digest of all the rest. The levels
/// are keyed by that digest, so a change that leaves it alone, such as to an image's pixels, simplifies nothing again.
namespace smelt {

/// An image that the levels refer to, and that ships as a file of its own.
struct ModelImage {
  size_t index = 0;  // in each level's GLB
  ImageUse use;
  std::string label;         // for messages
  Path file;                 // empty if it was embedded
  std::optional<Blob> blob;  // if it was embedded
  bool isKtx2 = false;
};

struct ReadModel {
  ModelRecipe recipe;
  /// Its facts are `digest`, `triangles`, `images`, `meshes`, `materials`, `clips` and `clipFiles`.
  Record record;
  std::vector<ModelImage> images;
  /// What reading has just left in memory, if there was room, which spares the levels reading it again.
  std::shared_ptr<Model> model;
};

/// `looked` receives the files that it looked at, even if it throws.
ReadModel runModelRead(ImportContext& context, Asset& asset, std::vector<Dependency>& looked);

/// The record's facts are `levels`, each with its `blob`: a GLB whose images are not yet linked. A level
/// of a game has one, and also `level`, with the blobs of its `details` and of its `props` by their relative paths.
Record runModelLevels(ImportContext& context, Asset& asset, ReadModel& read);

}  // namespace smelt
