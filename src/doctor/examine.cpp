#include "doctor/examine.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/text.h"
#include "doctor/images.h"
#include "doctor/materials.h"
#include "doctor/meshes.h"
#include "doctor/scale.h"
#include "doctor/skins.h"
#include "doctor/summary.h"
#include "doctor/validity.h"
#include "model/hierarchy.h"
#include "model/prune.h"

namespace smelt {
namespace {

constexpr int kUsualTriangles = 500'000;
constexpr int kUsualDrawCalls = 200;
constexpr int kUsualGpuMegabytes = 256;
constexpr size_t kUsualMorphs = 256;

void checkBudget(size_t used, std::optional<int> set, int usual, const char* unit, Finding finding,
                 Findings& findings) {
  if (used <= static_cast<size_t>(set.value_or(usual))) return;
  finding.severity = set ? Severity::Error : Severity::Warning;
  finding.place = "the model";
  finding.problem = fmt::format("takes {} {}, over the budget of {}", used, unit, set.value_or(usual));
  findings.push_back(std::move(finding));
}

void checkContents(const Model& model, Examination& result) {
  std::vector<std::string> unused;
  for (const Entry entry : findUnused(model)) unused.push_back(describe(model, entry));
  if (!unused.empty()) {
    result.findings.push_back({Severity::Note, "doctor.unused", "the model",
                               "holds what nothing uses: " + listNames(unused), "It is downloaded for nothing.",
                               "--fix"});
  }
  bool secondUvs = false;
  for (uint32_t i = 0; i < model.meshes.size(); ++i) {
    const Mesh& mesh = model.meshes[i];
    for (const Primitive& primitive : mesh.primitives) {
      secondUvs |= primitive.uvs.size() > 1;
      result.gpuBytes += primitive.indices.size() * (primitive.vertexCount() > UINT16_MAX ? 4 : 2);
      // On the GPU a sparse morph is as long as any other stream.
      forEachStream(primitive, [&](const auto& stream, size_t width) {
        result.gpuBytes += primitive.vertexCount() * width * sizeof(stream[0]);
      });
    }
    if (mesh.targetCount() <= kUsualMorphs) continue;
    result.findings.push_back(
        {Severity::Warning, "doctor.morph-cap", describe(model, {Kind::Mesh, i}),
         fmt::format("has {} morph targets, over the usual cap of {}", mesh.targetCount(), kUsualMorphs),
         "Some engines ignore the rest, or refuse the model."});
  }
  if (secondUvs) {
    result.findings.push_back({Severity::Note, "doctor.second-uvs", "the model", "has a TEXCOORD_1",
                               "Engines take it for lightmap UVs; if it is not, baked light lands in the wrong places.",
                               "--lightmap-uv"});
  }
  for (const NodeId id : shownNodes(model)) {
    if (model.nodes[id].mesh) result.drawCalls += model.meshes[model.nodes[id].mesh].primitives.size();
  }
}

}  // namespace

Settings declare(Budgets& budgets) {
  return {
      {.flag = "--max-triangles N",
       .field = &budgets.triangles,
       .help = "Block above this many triangles [warn above 500000]",
       .min = 0},
      {.flag = "--max-draw-calls N",
       .field = &budgets.drawCalls,
       .help = "Block above this many draw calls [warn above 200]",
       .min = 0},
      {.flag = "--max-gpu-mb N",
       .field = &budgets.gpuMegabytes,
       .help = "Block above this much GPU memory [warn above 256]",
       .min = 0},
  };
}

Examination examine(const Model& model, const ExamineOptions& options) {
  Examination result;
  Findings& findings = result.findings;
  checkScale(model, findings);
  checkMeshes(model, findings);
  checkValidity(model, findings);
  checkSkins(model, options.maxJoints, findings);
  checkMaterials(model, measureAlpha(model), findings);
  result.gpuBytes = checkImages(model, options.maxSize, findings);
  checkContents(model, result);
  checkBudget(shownTriangles(model), options.budgets.triangles, kUsualTriangles, "triangles",
              {.code = "doctor.triangle-budget",
               .inGame = "The frame rate drops while it is in view.",
               .fix = "smelt lod --ratio"},
              findings);
  checkBudget(result.drawCalls, options.budgets.drawCalls, kUsualDrawCalls, "draw calls",
              {.code = "doctor.draw-call-budget",
               .inGame = "The frame rate drops until meshes that share a material are joined."},
              findings);
  checkBudget((result.gpuBytes + 999'999) / 1'000'000, options.budgets.gpuMegabytes, kUsualGpuMegabytes,
              "MB on the GPU", {.code = "doctor.gpu-budget", .inGame = "Phones may close the game.", .fix = "--ktx2"},
              findings);
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return result;
}

Message toMessage(const Finding& finding) {
  return {finding.severity,
          finding.code,
          {},
          finding.place + " " + finding.problem,
          finding.inGame + (finding.fix.empty() ? "" : " Fix: " + finding.fix)};
}

Metrics metricsOf(const Finding& finding) {
  static constexpr std::array kSeverities{"note", "warning", "blocking"};
  return {{"code", finding.code},     {"severity", kSeverities[static_cast<size_t>(finding.severity)]},
          {"place", finding.place},   {"problem", finding.problem},
          {"inGame", finding.inGame}, {"fix", finding.fix}};
}

}  // namespace smelt
