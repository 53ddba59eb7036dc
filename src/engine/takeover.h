#pragma once

#include "engine/catalog.h"
#include "engine/graph.h"
#include "engine/output_folder.h"

/// Meeting an output folder of which the store knows nothing: a new one, or one whose cache was lost.
namespace smelt {

/// Throws if the folder holds another program's manifest, or sources.
void checkNewOutputFolder(const Project& project, const Registry& registry);

/// A failing asset's last good files may use others that no entry's hash vouches for any longer. This adds their
/// hashes, by path, for the manifest to keep.
void addOutdatedFiles(const Shipment& lastGood, const Graph& graph, const OutputFolder& output,
                      std::map<std::string, std::string>& hashes);

/// Rebuilds the rows of what an earlier build has shipped from its manifest, so that outdated files are removed and a
/// failing asset keeps its last good ones. A file counts as smelt's only if it matches its entry's hash.
/// Each asset gets a node without a source, which is dirty.
void recoverFromManifest(const Path& folder, Store& store, Catalog& catalog, OutputFolder& output);

/// For a folder that the store knows, but whose manifest is not as it was left, as after a build with another cache.
/// Takes over the files that this manifest proves. Throws if it is another program's.
void adoptFromManifest(const Path& folder, OutputFolder& output);

}  // namespace smelt
