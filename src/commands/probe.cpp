#include "commands/probe.h"

#include <algorithm>

#include <fmt/core.h>

#include "commands/probe_media.h"
#include "core/text.h"
#include "doctor/inspect_rig.h"
#include "doctor/summary.h"
#include "image/codec.h"
#include "io/load_model.h"
#include "io/output_file.h"
#include "model/bone_names.h"
#include "model/hierarchy.h"
#include "packs/unreal/inspect.h"
#include "packs/unreal/load.h"

namespace smelt {
namespace {

MetricList meshRows(const Model& model) {
  std::vector<size_t> users(model.meshes.size());
  std::vector<bool> skinned(model.meshes.size());
  for (const Node& node : model.nodes) {
    if (node.mesh) ++users[node.mesh.index];
    if (node.mesh && node.skin) skinned[node.mesh.index] = true;
  }
  MetricList rows;
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    const Mesh& mesh = model.meshes[i];
    size_t vertices = 0;
    size_t uvSets = 0;
    for (const Primitive& primitive : mesh.primitives) {
      vertices += primitive.vertexCount();
      uvSets = std::max(uvSets, primitive.uvs.size());
    }
    rows.emplace_back(Metrics{{"name", mesh.name},
                              {"triangles", triangleCount(mesh)},
                              {"vertices", vertices},
                              {"primitives", mesh.primitives.size()},
                              {"uvSets", uvSets},
                              {"morphs", mesh.targetCount()},
                              {"skinned", bool(skinned[i])},
                              {"nodes", users[i]}});
  }
  return rows;
}

MetricList materialRows(const Model& model) {
  constexpr std::string_view kAlphaModes[] = {"OPAQUE", "MASK", "BLEND"};
  MetricList rows;
  for (const Material& material : model.materials) {
    MetricList maps;
    forEachSlot(material, [&](std::string_view name, const TextureSlot& slot) {
      if (slot.texture) maps.emplace_back(name.substr(0, name.rfind("Texture")));
    });
    rows.emplace_back(Metrics{{"name", material.name},
                              {"alphaMode", kAlphaModes[static_cast<size_t>(material.alphaMode)]},
                              {"metallic", material.metallic},
                              {"roughness", material.roughness},
                              {"maps", std::move(maps)}});
  }
  return rows;
}

MetricList textureRows(const Model& model, Report& report) {
  MetricList rows;
  for (const ImageFile& image : model.images) {
    const std::string name = image.name.empty() ? image.uri : image.name;
    ImageInfo info;
    try {
      if (image.bytes) info = probeImage(*image.bytes);
    } catch (const Error& error) {
      report.warn("texture.unreadable", fmt::format("image {}: {}", rows.size(), error.message().text));
    }
    rows.emplace_back(Metrics{{"name", name},
                              {"type", image.mimeType},
                              {"width", info.width},
                              {"height", info.height},
                              {"bytes", image.bytes ? image.bytes->size() : 0}});
  }
  return rows;
}

MetricList clipRows(const Model& model) {
  MetricList rows;
  for (const Clip& clip : model.clips) {
    size_t keys = 0;
    for (const Track& track : clip.tracks) keys += track.times.size();
    rows.emplace_back(
        Metrics{{"name", clip.name}, {"seconds", durationOf(clip)}, {"tracks", clip.tracks.size()}, {"keys", keys}});
  }
  return rows;
}

void reportSize(const Model& model, Report& report) {
  const Bounds bounds = extentOf(model);
  report.set("size", metricOf(bounds.size()));
  if (bounds.empty()) return;
  report.set("min", metricOf(bounds.min));
  report.set("max", metricOf(bounds.max));
  const float largest = std::max({bounds.size().x, bounds.size().y, bounds.size().z});
  if (largest < 0.1f || largest > 100) {
    report.note("probe.size",
                fmt::format("it is {:.3g} m across; if that is wrong, it was exported in another unit", largest));
  }
}

void reportDuplicates(const Model& model, Report& report) {
  std::vector<std::string> names;
  for (const DuplicateName& duplicate : duplicateNames(model)) names.push_back(duplicate.name);
  report.set("duplicateNames", MetricList(names.begin(), names.end()));
  if (!names.empty())
    report.note("probe.duplicate-names", fmt::format("several nodes are called {}", listNames(names)));
}

Path picturePath(const ProbeJob& job, const std::string& given, std::string_view kind) {
  if (given.empty()) return Path(job.input).withExtension(fmt::format(".{}.png", kind));
  if (extensionOf(given) != ".png") throw Error("usage.output", fmt::format("--{} takes a .png, not {}", kind, given));
  return given;
}

}  // namespace

void probe(const ProbeJob& job, Report& report) {
  const Path filmstrip = picturePath(job, job.filmstrip.value_or(""), "filmstrip");
  const Path thumbnail = picturePath(job, job.thumbnail.value_or(""), "thumbnail");
  Report found;
  found.attempt(job.input, [&] {
    Files files = job.root ? Files(*job.root) : Files();
    if (!job.filmstrip && !job.thumbnail && probeMedia(job.input, files, found)) return;
    if (isUnrealPackage(job.input)) {
      found.set("file", job.input);
      const bool isModel = describeUnrealPackage(job.input, files, job.unreal, found);
      if (found.failed() || !(isModel || job.filmstrip || job.thumbnail)) return;
    }
    const Model model = loadModel(job.input, files, found, {.unreal = job.unreal});
    found.set("file", job.input);
    reportSize(model, found);
    found.set("nodes", model.nodes.size());
    found.set("triangles", shownTriangles(model));
    reportDuplicates(model, found);
    found.set("skeletons", inspectSkeletons(model, found));
    found.set("meshes", meshRows(model));
    found.set("materials", materialRows(model));
    found.set("textures", textureRows(model, found));
    found.set("clips", clipRows(model));
    found.set("rootMotion", inspectRootMotion(model, found));
    checkForEngines(model, found);

    if (job.filmstrip) {
      writeOutput(filmstrip, filmstripOf(model, job.pictures, files, found),
                  replaceFor(!job.filmstrip->empty(), job.force));
      found.set("filmstrip", filmstrip.text());
    }
    if (job.thumbnail) {
      writeOutput(thumbnail, thumbnailOf(model, job.pictures, found), replaceFor(!job.thumbnail->empty(), job.force));
      found.set("thumbnail", thumbnail.text());
    }
  });
  report.addMessages(found, job.input);
  for (const auto& [name, metric] : found.metrics()) report.set(name, metric);
}

}  // namespace smelt
