#include "doctor/fixes.h"

#include <fmt/core.h>

#include "doctor/examine.h"
#include "doctor/images.h"
#include "doctor/materials.h"
#include "doctor/meshes.h"
#include "doctor/scale.h"
#include "doctor/sibling_lods.h"
#include "doctor/skins.h"
#include "doctor/validity.h"
#include "model/prune.h"

namespace smelt {
namespace {

enum Loss : bool { kLossless, kLossy };

struct Log {
  MetricList rows;

  void add(std::string_view fix, Loss loss, std::string change) {
    rows.emplace_back(Metrics{{"fix", fix}, {"lossy", loss == kLossy}, {"change", std::move(change)}});
  }
  void count(std::string_view fix, Loss loss, size_t number, std::string_view what) {
    if (number) add(fix, loss, fmt::format("{}: {}", what, number));
  }
};

bool scalesTwice(const FixOptions& fixes) {
  return fixes.fixScale + fixes.scale.has_value() + fixes.scaleTo.has_value() > 1;
}

void rescale(Model& model, const FixOptions& fixes, Log& log, Report& report) {
  if (scalesTwice(fixes)) {
    throw Error("settings.invalid", "only one of fixScale, scale and scaleTo can apply");
  }
  if (!fixes.fixScale && !fixes.scale && !fixes.scaleTo) return;
  const double before = longestSideOf(model);
  if (fixes.scaleTo && !std::isnormal(before))
    throw Error("doctor.no-size", "has no size to scale to", "Give the factor, with --scale.");
  const double factor = fixes.scale     ? *fixes.scale
                        : fixes.scaleTo ? *fixes.scaleTo / before
                                        : guessUnit(model).value_or(UnitGuess()).factor;
  if (std::abs(factor - 1) < 1e-5)
    return report.note("doctor.scale-kept", fmt::format("is {:.4g} m long, which needs no scaling", before));
  bakeScale(model, factor, report);
  log.add("scale", kLossless, fmt::format("by {:.6g}, from {:.4g} m to {:.4g} m", factor, before, before * factor));
}

void fixStructure(Model& model, const FixOptions& fixes, Log& log) {
  log.count("not-a-number", kLossy, removeNonNumbers(model), "values replaced or removed");
  log.count("bad-weights", kLossless, fixWeights(model), "vertices fixed");
  for (const auto& [what, count] : mendInvalid(model)) log.count("invalid", kLossless, count, what);
  log.count("mesh-on-two-skins", kLossless, separateSkinnedMeshes(model), "meshes copied");
  log.count("joint-cap", kLossy, capJoints(model, fixes.maxJoints), "joints removed");
  log.count("degenerate-triangles", kLossless, removeDegenerateTriangles(model), "triangles removed");
  log.count("duplicate-name", kLossless, renameNamesakes(model), "nodes renamed");
}

void fixMaterials(Model& model, const FixOptions& fixes, Log& log) {
  const auto apply = [&](bool wanted, std::string_view fix, size_t (*change)(Model&)) {
    if (wanted) log.count(fix, kLossy, change(model), "materials changed");
  };
  apply(fixes.fixEmissive, "self-lit", dropSelfLighting);
  apply(fixes.fixMetallic, "metallic", dropFalseMetal);
  apply(fixes.fixSpecular, "specular-boost", clampSpecular);
  apply(fixes.unlit, "unlit", makeUnlit);
  if (!fixes.fix && !fixes.fixAlpha) return;
  log.count("alpha-mode", Loss(fixes.fixAlpha), correctAlphaModes(model, measureAlpha(model), !fixes.fixAlpha),
            "materials changed");
}

}  // namespace

bool FixOptions::changesAnything() const {
  return fix || fixScale || scale || scaleTo || fixEmissive || fixMetallic || fixSpecular || fixAlpha || unlit ||
         !lodRatios.empty() || lightmapUv;
}

Settings declare(FixOptions& fixes) {
  return {
      {"fix", "--fix", &fixes.fix, "Fix meshes, skins, names and image formats, and remove what is unused"},
      {"target", "--target N", &fixes.maxJoints, "The most joints in a skin", 1, 65535},
      {"fixScale", "--fix-scale", &fixes.fixScale, "Guess the unit of a model of unlikely size, and bake it"},
      {"scale", "--scale N", &fixes.scale, "Bake this factor", 1e-6, 1e6},
      {"scaleTo", "--scale-to M", &fixes.scaleTo, "Scale it so that its longest side has this many metres", 1e-6, 1e6},
      {"fixEmissive", "--fix-emissive", &fixes.fixEmissive, "Stop self-lit materials from glowing"},
      {"fixMetallic", "--fix-metallic", &fixes.fixMetallic, "Set metallic to 0 where there is no metal map"},
      {"fixSpecular", "--fix-specular", &fixes.fixSpecular, "Hold specular colours to 1"},
      {"fixAlpha", "--fix-alpha", &fixes.fixAlpha, "Give each material the alpha mode that its alpha calls for"},
      {"unlit", "--unlit", &fixes.unlit, "Make every material unlit"},
      {"", "--lod R,R", &fixes.lodRatios, "Add _LOD1, _LOD2, ... nodes with these shares of the triangles", 0, 1},
      {"", "--lod-bones", &fixes.lodBones, "Give the last of those no finger, toe, twist, roll or end joints"},
      {"lightmapUv", "--lightmap-uv", &fixes.lightmapUv, "Unwrap lightmap UVs into TEXCOORD_1"},
      {"lightmapSize", "--lightmap-size N", &fixes.lightmap.size, "The lightmap's side, in texels", 16, 16384},
      {"lightmapPadding", "--lightmap-padding N", &fixes.lightmap.padding, "Texels between charts", 0, 64},
      {"lightmapIterations", "--lightmap-iterations N", &fixes.lightmap.iterations, "Ways of cutting charts to try", 1,
       16},
  };
}

MetricList applyFixes(Model& model, const FixOptions& fixes, std::optional<int> fixImagesTo, Report& report) {
  if (!fixes.changesAnything()) return {};
  Log log;
  if (fixes.fix) fixStructure(model, fixes, log);
  rescale(model, fixes, log, report);
  fixMaterials(model, fixes, log);
  if (fixes.fix) {
    log.count("missing-normals", kLossless, addMissingNormals(model), "primitives given normals");
    log.count("missing-tangents", kLossless, addMissingTangents(model), "primitives given tangents");
  }
  if (fixes.fix || fixes.unlit) {
    log.count("unused", kLossless, findUnused(model).size(), "parts removed");
    pruneUnused(model, report);
  }
  if (fixes.fix && fixImagesTo)
    log.count("textures", kLossy, fixImages(model, *fixImagesTo, report), "images encoded again");
  if (!fixes.lodRatios.empty())
    log.count("lod", kLossless, addSiblingLods(model, fixes.lodRatios, fixes.lodBones), "levels added");
  if (fixes.lightmapUv) {
    const LightmapMetrics metrics = unwrapLightmap(model, fixes.lightmap, report);
    log.add("lightmap-uv", kLossless,
            fmt::format("{} charts cover {:.1f}%, at {:.4g} texels a metre, with a stretch of {:.3f}", metrics.charts,
                        100 * metrics.coverage, metrics.texelsPerMetre, metrics.stretch));
  }
  return std::move(log.rows);
}

void checkFixFlags(const FixOptions& fixes) {
  if (scalesTwice(fixes)) throw Error("usage.invalid", "give only one of --fix-scale, --scale and --scale-to");
  if (fixes.lodBones && fixes.lodRatios.empty()) throw Error("usage.invalid", "--lod-bones needs --lod");
}

MetricList fixAndCompress(Model& model, const FixOptions& fixes, const CompressOptions& textures, Report& report) {
  // KTX2 is made from the images as they came, not from a JPEG of them.
  const std::optional<int> longest =
      textures.wantsKtx2() ? std::nullopt : std::optional(textures.maxSize.value_or(ExamineOptions().maxSize));
  MetricList rows = applyFixes(model, fixes, longest, report);
  compressTextures(model, textures, report);
  return rows;
}

}  // namespace smelt
