#include "commands/doctor.h"

#include <atomic>
#include <set>

#include <fmt/core.h>

#include "core/text.h"
#include "doctor/images.h"
#include "doctor/summary.h"
#include "io/load_model.h"
#include "io/save_model.h"
#include "model/bounds.h"
#include "platform/parallel.h"

namespace smelt {
namespace {

struct DoctorInput {
  Path file;
  Path relative;  // where it goes below an output folder
  Path output = {};
  Replace replace = Replace::OwnOutput;
  Report report = {};
  Metrics row = {};
};

// What the doctor or a build wrote earlier is no input.
void addModelsBelow(const Path& base, const Path& below, const std::string& glob, const Path& output,
                    std::vector<DoctorInput>& inputs) {
  if (!below.empty() && (stampOf(base / below / "assets.manifest.json") || isSameFile(base / below, output))) return;
  for (const FolderEntry& entry : listFolder(base / below)) {
    if (entry.name.starts_with('.')) continue;
    const Path relative = below / entry.name;
    const std::string suffix = extensionOf(relative.stem());
    if (entry.isFolder && !entry.isLink && (glob.find("**") != glob.npos || glob.find('/') != glob.npos)) {
      addModelsBelow(base, relative, glob, output, inputs);
    } else if (isModelFile(relative) && suffix != ".fixed" && suffix != ".ktx2" && matchesGlob(glob, relative.text())) {
      inputs.push_back({base / relative, relative});
    }
  }
}

std::vector<DoctorInput> findInputs(const std::vector<std::string>& words, const Path& output, Report& report) {
  std::vector<DoctorInput> inputs;
  for (const Path word : words) {
    const std::string& input = word.text();
    const size_t before = inputs.size();
    const size_t wildcard = stampOf(input) ? input.npos : input.find_first_of("*?{");
    if (isFolder(input)) {
      addModelsBelow(input, {}, "**", output, inputs);
    } else if (wildcard != input.npos) {
      const size_t split = input.rfind('/', wildcard) + 1;
      addModelsBelow(input.substr(0, split), {}, input.substr(split), output, inputs);
    } else {
      inputs.push_back({input, Path(input).filename()});
    }
    if (inputs.size() == before) report.add(Error("file.missing", "names no model").in(input).message());
  }
  return inputs;
}

void planOutputs(const DoctorJob& job, std::vector<DoctorInput>& inputs) {
  const bool toFile = job.output && Path(*job.output).hasExtension() && !isFolder(*job.output);
  if (toFile) checkModelOutput(*job.output);
  if (toFile && inputs.size() > 1)
    throw Error("usage.output", "there are several models, so -o must name a folder", "End its name with a slash.");
  std::set<std::string> taken;
  for (DoctorInput& input : inputs) {
    const std::string extension = extensionOf(input.file) == ".vrm" ? ".vrm" : ".glb";
    input.replace = replaceFor(toFile, job.force);
    input.output = toFile ? Path(*job.output)
                   : job.output
                       ? (*job.output / input.relative).withExtension(extension)
                       : Path(input.file).withExtension((job.textures.wantsKtx2() ? ".ktx2" : ".fixed") + extension);
  }
  // Only the model that an output comes from may be replaced by it, and only if -o names it or with --force.
  const auto key = [](const Path& path) { return realPath(path).text(); };
  for (const DoctorInput& input : inputs) {
    const Path namesake = Path(input.file).withExtension(".glb");
    taken.insert(key(input.file));
    if (!toFile && stampOf(namesake)) taken.insert(key(namesake));
  }
  for (DoctorInput& input : inputs) {
    const bool isInPlace = key(input.output) == key(input.file);
    if (isInPlace && input.replace == Replace::OwnOutput) {
      input.report.add(Error("output.exists", "was left as it is, since the fixed model would replace it",
                             "Choose another folder with -o, or fix it in place with --force.")
                           .message());
    }
    if (isInPlace || taken.insert(key(input.output)).second) continue;
    input.report.add(Error("doctor.same-output", fmt::format("{} is another model or its output", input.output.text()),
                           "Fix it on its own, with -o.")
                         .message());
  }
}

void examineAndFix(const DoctorJob& job, bool fixes, DoctorInput& input) {
  const ExamineOptions options{static_cast<size_t>(job.fixes.maxJoints),
                               job.textures.maxSize.value_or(ExamineOptions().maxSize), job.budgets};
  if (fixes) checkReplaceable(input.output, input.replace);
  Files files;
  Model model = loadModel(input.file, files, input.report);
  Metrics& row = input.row = {{"file", input.file.text()}};
  if (job.dump) {
    const Path own = input.file.stem().text() + "_images";
    row.emplace_back("images", dumpImages(model, job.dump->empty() ? input.file.parent() / own
                                                                   : *job.dump / input.relative.parent() / own));
  }
  if (fixes) {
    row.emplace_back("fixed", fixAndCompress(model, job.fixes, job.textures, input.report));
    row.emplace_back("output", input.output.text());
    row.emplace_back("bytes", saveModel(model, input.output, mindingSource(input.replace, input.file, input.output)));
    Report repeated;
    model = inFile(input.output, [&] { return loadModel(input.output, files, repeated); });
  }
  const Examination result = examine(model, options);
  row.insert(row.end(), {{"size", metricOf(extentOf(model).size())},
                         {"triangles", shownTriangles(model)},
                         {"drawCalls", result.drawCalls},
                         {"gpuBytes", result.gpuBytes}});
  MetricList findings;
  for (const Finding& finding : result.findings) {
    Message message = toMessage(finding);
    if (fixes) message.file = input.output;
    input.report.add(std::move(message));
    findings.emplace_back(metricsOf(finding));
  }
  if (job.listFindings) row.emplace_back("findings", std::move(findings));
}

}  // namespace

Settings declare(DoctorJob& job) {
  const Settings own{
      {.flag = "FILES...", .field = &job.inputs, .help = "Models in any format that smelt reads, folders or globs"},
      {.flag = "-o,--output PATH",
       .field = &job.output,
       .help = "A file or a folder for what is fixed [<name>.fixed.glb]"},
      {.flag = "--dump [DIR]", .field = &job.dump, .help = "Write out every image, and list them"},
  };
  return own + declareForce(job.force) + declare(job.fixes) + declare(job.textures) + declare(job.budgets);
}

void runDoctor(DoctorJob job, const Progress& progress, Report& report) {
  checkFixFlags(job.fixes);
  // In `--dump *.glb`, the first model is not meant as the folder.
  if (job.dump && isModelFile(*job.dump) && stampOf(*job.dump))
    job.inputs.insert(job.inputs.begin(), std::exchange(*job.dump, ""));
  const bool fixes = job.fixes.changesAnything() || job.textures.wantsKtx2() || job.textures.maxSize;
  if (job.output && !fixes) throw Error("usage.output", "-o needs something to write", "Add --fix, or another fix.");
  job.fixes.fix = fixes;
  std::vector<DoctorInput> inputs = findInputs(job.inputs, job.output.value_or(""), report);
  if (fixes) planOutputs(job, inputs);
  std::atomic<size_t> done = 0;
  parallelFor(inputs.size(), [&](size_t i) {
    DoctorInput& input = inputs[i];
    if (!input.report.failed()) input.report.attempt({}, [&] { examineAndFix(job, fixes, input); });
    if (inputs.size() > 1) progress(++done, inputs.size(), input.file.text());
  });
  size_t blocked = 0;
  for (DoctorInput& input : inputs) {
    report.addMessages(input.report, input.file);
    if (input.row.size() > 1) report.append("files", std::move(input.row));
    blocked += input.report.failed();
  }
  report.set("blocked", blocked);
}

}  // namespace smelt
