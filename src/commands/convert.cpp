#include "commands/convert.h"

#include <algorithm>
#include <atomic>
#include <charconv>

#include <fmt/core.h>

#include "bake/optimise.h"
#include "commands/assign_textures.h"
#include "commands/convert_outputs.h"
#include "commands/merge.h"
#include "commands/props.h"
#include "core/limits.h"
#include "doctor/summary.h"
#include "doctor/validity.h"
#include "geometry/carve.h"
#include "io/save_model.h"
#include "model/hierarchy.h"
#include "packs/unity/load_source.h"
#include "packs/unreal/load.h"
#include "platform/parallel.h"
#include "retarget/add_clips.h"

namespace smelt {
namespace {

ClipOptions clipOptionsOf(const ConvertJob& job) {
  ClipOptions options{.dropOwn = job.dropModelClips, .names = job.clipNames};
  for (const std::string& rename : job.renames) {
    const size_t equals = rename.find('=');
    if (equals == rename.npos)
      throw Error("usage.invalid", fmt::format("--rename takes clipBone=modelBone, not \"{}\"", rename));
    options.binding.renames[rename.substr(0, equals)] = rename.substr(equals + 1);
  }
  if (!job.renames.empty() && job.clips.empty())
    throw Error("usage.invalid", "--rename applies to --clips, and there are none");
  return options;
}

LoadOptions loadOptionsOf(const ConvertJob& job) {
  LoadOptions options{.fps = job.fps, .unreal = job.unreal, .encoding = job.encoding};
  options.unreal.maxSize = job.textures.maxSize ? job.textures.maxSize : options.unreal.maxSize;
  options.unreal.lossless = job.textures.wantsKtx2();
  return options;
}

size_t depthOf(const std::string& word) {
  size_t depth = limits::kNodeDepth;
  if (std::from_chars(word.data(), word.data() + word.size(), depth).ptr != word.data() + word.size() || depth == 0) {
    throw Error("usage.invalid", fmt::format("--list-nodes takes a number of levels, not \"{}\"", word));
  }
  return depth;
}

// What one input came to.
struct Outcome {
  Report report;
  MetricList rows;
  size_t bytes = 0;
};

class Converter {
 public:
  Converter(const ConvertJob& job, Report& report)
      : job_(job),
        plan_(job),
        clipOptions_(clipOptionsOf(job)),
        textures_(readAssignedTextures(job.assignedTextures)),
        depth_(depthOf(job.listNodes.value_or(""))),
        clipFiles_(loadClipFiles(job.clips, files_, job.fps, report, job.unreal, load_)),
        donors_(loadNamedModels(job.mergeSkins, files_, report, loadOptionsOf(job), load_)) {
    if (!job.submodel.empty() && (job.split || !job.keep.empty())) {
      throw Error("usage.invalid", "--submodel cannot go with --keep or --split");
    }
  }

  void convertInput(size_t index, Outcome& outcome) {
    const std::string& input = job_.inputs[index];
    Report& report = outcome.report;
    if (!job_.listNodes && !job_.split) checkReplaceable(plan_.placeOf(index), plan_.replace());
    Model model = load_(input, report, loadOptionsOf(job_));
    if (job_.listNodes) {
      outcome.rows.emplace_back(Metrics{{"file", input}, {"nodes", listNodes(model, depth_)}});
      return;
    }
    assignTextures(model, textures_, job_.inputs.size() == 1, report);
    // glTF is copied as it is.
    if (model.meshes.empty() && (extensionOf(input) == ".fbx" || extensionOf(input) == ".bvh"))
      nameClipsAfterFile(model, input);
    if (!donors_.empty()) model = mergeSkins({input, std::move(model)}, donors_, report);
    addClips(model, clipFiles_, clipOptions_, report);
    if (job_.resolveIds) report.note("merge.ids-resolved", fmt::format("made up {} ids", resolveIds(model)));
    if (!job_.submodel.empty())
      model = extractSubmodel(model, nodesBelow(model, findNodes(model, job_.submodel)), report);

    if (job_.split) return split(model, index, outcome);
    if (!job_.keep.empty()) model = prop(model, findNodes(model, job_.keep), report);
    finish(std::move(model), input, plan_.placeOf(index), outcome);
  }

 private:
  Model prop(const Model& model, std::span<const NodeId> nodes, Report& report) const {
    Model carved = carve(model, nodes, report);
    if (job_.ground) placeOnGround(carved);
    return carved;
  }

  void split(const Model& model, size_t index, Outcome& outcome) {
    const std::vector<NodeId> parts = job_.keep.empty() ? topProps(model) : findNodes(model, job_.keep);
    if (parts.empty()) throw Error("convert.nothing-to-split", "there is no mesh to split off");
    std::vector<std::string> names;
    for (const NodeId part : parts) names.push_back(model.nodes[part].name);
    const std::vector<Path> paths = plan_.partFiles(index, names);
    for (const Path& path : paths) checkReplaceable(path, plan_.replace());
    for (size_t i = 0; i < parts.size(); ++i)
      finish(prop(model, {&parts[i], 1}, outcome.report), job_.inputs[index], paths[i], outcome);
  }

  GltfWriteOptions optimise(Model& model, Report& report) const {
    mendToShip(model, report);
    tidyAsBuilt(model, report);
    if (job_.textures.wantsKtx2()) compressTextures(model, job_.textures, report);
    embedPickedTextures(model, job_.textures.maxSize, report);
    Lod lod = bakeFirstLod(std::move(model), job_.packing, report);
    model = std::move(lod.model);
    return lod.format;
  }

  void finish(Model model, const std::string& input, const Path& output, Outcome& outcome) {
    MetricList fixed;
    GltfWriteOptions format;
    if (job_.optimize) {
      fixed = applyFixes(model, job_.fixes, std::nullopt, outcome.report);
      format = optimise(model, outcome.report);
    } else {
      fixed = fixAndCompress(model, job_.fixes, job_.textures, outcome.report);
    }
    const size_t bytes = saveModel(model, output, mindingSource(plan_.replace(), input, output), format);

    // The checks and the summary are of the file, read back as any loader would.
    model = {};
    Report repeated;
    model = inFile(output, [&] { return loadModel(output, files_, repeated); });
    checkForEngines(model, outcome.report);
    Metrics row{{"input", input}, {"output", output.text()}, {"bytes", bytes}};
    std::ranges::move(summarise(model), std::back_inserter(row));
    if (job_.fixes.changesAnything()) row.emplace_back("fixed", std::move(fixed));
    outcome.rows.emplace_back(std::move(row));
    outcome.bytes += bytes;
  }

  const ConvertJob& job_;
  OutputPlan plan_;
  ClipOptions clipOptions_;
  std::vector<AssignedTexture> textures_;
  size_t depth_;
  Files files_;
  unity::MetaScans scans_;
  ModelLoader load_ = [this](const Path& path, Report& report, const LoadOptions& options) {
    const SourceOptions source{job_.unity, true, std::ranges::any_of(job_.clips, isUnityClip)};
    return loadPackSource(path, files_, scans_, report, source, options);
  };
  std::vector<ClipFile> clipFiles_;
  std::vector<NamedModel> donors_;
};

}  // namespace

Settings declare(ConvertJob& job) {
  const Settings own{
      {.flag = "INPUT...", .field = &job.inputs, .help = "glTF, GLB, VRM, FBX, OBJ, PMX, BVH, .prefab or .uasset"},
      {.flag = "-o,--output PATH",
       .field = &job.output,
       .help = "A .glb, .gltf or .vrm, or a folder [beside the input]"},
      {.flag = "--fps N",
       .field = &job.fps,
       .help = "Bake FBX clips at this rate [the file's, 30 at least]",
       .min = 1,
       .max = 1000},
      {.flag = "--texture MATERIAL=FILE...",
       .field = &job.assignedTextures,
       .help = "Give a material this image as its base colour"},
      {.flag = "--clips FILE...", .field = &job.clips, .help = "Add these files' clips, bound by bone name"},
      {.flag = "--clip-names NAME...", .field = &job.clipNames, .help = "Name the added clips, in order"},
      {.flag = "--drop-model-clips", .field = &job.dropModelClips, .help = "Leave out the input's own clips"},
      {.flag = "--rename CLIP=MODEL...", .field = &job.renames, .help = "Bind a clip's bone to a bone of another name"},
      {.flag = "--merge-skins FILE...",
       .field = &job.mergeSkins,
       .help = "Move these files' skinned meshes onto the input's skeleton"},
      {.flag = "--submodel NODE...",
       .field = &job.submodel,
       .help = "Export these nodes as a submodel, for `smelt merge`"},
      {.flag = "--resolve-ids", .field = &job.resolveIds, .help = "Give every node a unique id"},
      {.flag = "--list-nodes [DEPTH]", .field = &job.listNodes, .help = "Print the nodes, and write nothing"},
      {.flag = "--keep NODE...", .field = &job.keep, .help = "Keep only these nodes, and stand them at the origin"},
      {.flag = "--split [DIR]", .field = &job.split, .help = "Write each top node, or each of --keep, as its own GLB"},
      {.flag = "--no-ground", .field = &job.ground, .help = "Leave what is kept or split where the file has it"},
      {.flag = "--optimize",
       .field = &job.optimize,
       .help = "Compress vertices, clips and textures as a build does, into one file"},
  };
  return own + declareEncoding(job.encoding) + declarePacking(job.packing) + declareForce(job.force) +
         declare(job.fixes) + declare(job.textures) + declare(job.unity) + declare(job.unreal);
}

void convert(const ConvertJob& job, const Progress& progress, Report& report) {
  checkFixFlags(job.fixes);
  const ModelSettings& packing = job.packing;
  if (!job.optimize && (!packing.meshopt || packing.meshoptKhr || packing.dropUnusedUvs || packing.tolerance != 1))
    throw Error("usage.invalid", "--tolerance, --drop-unused-uvs, --meshopt-khr and --no-meshopt need --optimize");
  Converter converter(job, report);
  std::vector<Outcome> outcomes(job.inputs.size());
  std::atomic<size_t> done = 0;
  parallelFor(outcomes.size(), [&](size_t i) {
    outcomes[i].report.attempt(job.inputs[i], [&] { converter.convertInput(i, outcomes[i]); });
    if (outcomes.size() > 1) progress(++done, outcomes.size(), job.inputs[i]);
  });

  MetricList rows;
  size_t bytes = 0;
  Report messages;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    messages.addMessages(outcomes[i].report, job.inputs[i]);
    std::ranges::move(outcomes[i].rows, std::back_inserter(rows));
    bytes += outcomes[i].bytes;
  }
  addFoldingUnrealMessages(report, messages);
  if (rows.empty()) return;
  report.set(job.listNodes ? "files" : "outputs", std::move(rows));
  if (!job.listNodes) report.set("bytes", bytes);
}

}  // namespace smelt
