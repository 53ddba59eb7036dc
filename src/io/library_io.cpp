#include "io/load_model.h"
#include "io/save_model.h"
#include "model/morph_target.h"
#include "platform/memory_disk.h"
#include "smelt/io.h"

namespace smelt {
namespace {

Path pathOf(const std::filesystem::path& file) { return asText(bytesOf(file.generic_u8string())); }

Model loadNamed(const Path& path, Report& report) {
  Files files;
  Report loading;
  Model model = inFile(path, [&] { return loadModel(path, files, loading); });
  inFile(path, [&] { makeMorphsDense(model.meshes); });
  report.addMessages(loading, path);
  shareArrays(model);
  return model;
}

}  // namespace

Model load(const std::filesystem::path& file, Report& report) { return loadNamed(pathOf(file), report); }

Model loadFromMemory(std::span<const MemoryFile> files, Report& report) {
  if (files.empty()) throw Error("usage.invalid", "no file is given");
  MemoryDisk disk;
  for (const MemoryFile& file : files) disk.add(file.path, [&] { return copyOf(file.bytes); });
  Model model;
  runOnDisk(disk, [&] { model = loadNamed(files[0].path, report); });
  return model;
}

Bytes saveToMemory(const Model& model) { return writeGlb(model, {}); }

void save(const Model& model, const std::filesystem::path& file) { saveModel(model, pathOf(file), Replace::Named); }

}  // namespace smelt
