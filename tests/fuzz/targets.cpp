#include "fuzz/targets.h"

#include <algorithm>
#include <stdexcept>

#include "assembly/model_xml.h"
#include "audio/decode.h"
#include "avatar/rig_files.h"
#include "bake/level.h"
#include "builder/build.h"
#include "cache/cache.h"
#include "cache/journal.h"
#include "core/encoding.h"
#include "core/report_json.h"
#include "font/font.h"
#include "formats/bvh/read.h"
#include "formats/fbx/read.h"
#include "formats/gltf/read.h"
#include "formats/gltf/write.h"
#include "formats/pmx/read.h"
#include "formats/unreal/texture.h"
#include "image/aseprite.h"
#include "model/validate.h"
#include "packs/unity/level.h"
#include "packs/unity/load_source.h"
#include "packs/unity/prefab_library.h"
#include "packs/unity/unpack.h"
#include "packs/unreal/inspect.h"
#include "sky/hdr_image.h"
#include "support/workspace.h"
#include "texture/decode_texture.h"

namespace smelt::test {
namespace {

// A few bytes may rightly claim an image of a gigabyte, which would only slow the search.
constexpr int64_t kMaxPixels = 256 * 256;

// Passes trust a model that a reader returns, and the writer follows every index in it.
void use(const Model& model) { writeGlb(model); }

// Report::attempt catches what a target must not let pass.
void rethrowFaults(const Report& report) {
  for (const Message& message : report.messages()) {
    if (message.code == "internal" || message.code == "system.memory") throw std::logic_error(describe(message));
  }
}

class Bundle : public TempFolder {
 public:
  explicit Bundle(ByteView input) {
    constexpr std::string_view kMark = "\n>>> ";
    const std::string text = '\n' + std::string(asText(input));
    for (size_t at = text.find(kMark); at != text.npos;) {
      const size_t name = at + kMark.size();
      const size_t content = text.find('\n', name);
      if (content == text.npos) break;
      at = text.find(kMark, content + 1);
      Path file = root;
      const Path relative(text.substr(name, std::min<size_t>(content - name, 200)));
      for (const std::string_view step : relative.steps()) file /= toFileName(std::string(step));
      writeFile(file, asBytes(std::string_view(text).substr(content + 1, at - content - 1)));
      if (first.empty()) first = file;
    }
  }

  const Path root = path() / "input";
  Path first;
  Files files{root};
  Report report;
};

template <Model (*Read)(ByteView, const Path&, Files&, Report&)>
void readAlone(ByteView input) {
  Files files("/nonexistent");
  Report report;
  use(Read(input, "/nonexistent/model", files, report));
  rethrowFaults(report);
}

Model fbx(ByteView input, const Path& path, Files& files, Report& report) {
  return readFbx(input, path, files, {}, report);
}

Model bvh(ByteView input, const Path&, Files&, Report& report) { return readBvh(input, report); }

void loadFirst(Bundle& bundle) {
  unity::MetaScans scans;
  use(loadPackSource(bundle.first, bundle.files, scans, bundle.report, {}));
}

void readUnity(Bundle& bundle) {
  if (extensionOf(bundle.first) == ".unitypackage")
    return unity::unpack({.package = bundle.first, .output = bundle / "output"}, [](auto...) {}, bundle.report);
  if (extensionOf(bundle.first) != ".unity") return loadFirst(bundle);
  unity::MetaScans scans;
  unity::Assets assets(bundle.first, std::nullopt, bundle.files, scans, bundle.report);
  unity::PrefabLibrary library(assets);
  const unity::Level level = unity::placeObjects(library.read(bundle.first), {}, bundle.report, &assets);
  unity::jsonOf(level, unity::Handedness::X, library, assets);
  use(unity::modelOf(level, library, assets, std::nullopt));
}

void readUnreal(Bundle& bundle) {
  if (describeUnrealPackage(bundle.first, bundle.files, {}, bundle.report)) return loadFirst(bundle);
  const unreal::Package package = unreal::readPackage(bundle.files.read(bundle.first));
  if (package.asset().className == "Texture2D") decodeSource(readTextureAsset(package), unreal::Oodle(), bundle.report);
}

// A scene or a model as a level. Every file that would ship must be one that the glTF reader accepts.
void readLevel(Bundle& bundle) {
  unity::MetaScans scans;
  const Model source = loadPackSource(bundle.first, bundle.files, scans, bundle.report, {.asLevel = true});
  for (const ModelSettings& settings :
       {ModelSettings{.level = true},
        ModelSettings{.level = true, .keep = {"Door*"}, .colliders = "mesh", .cellSize = 4}}) {
    BakedLevel level = bakeLevel(source, settings, bundle.report);
    level.details.push_back(std::move(level.model));
    for (const Model& model : level.details) {
      try {
        validate(model);
        readGltf(writeGlb(model, {.compress = true}), bundle.first, bundle.files, bundle.report);
      } catch (const Error& error) {
        throw std::logic_error(error.what());
      }
    }
  }
}

// The files that users write: smelt.json, sidecars, atlases, materials, outfits, fonts and model XML.
void readProject(Bundle& bundle) {
  if (isModelXml(bundle.first)) return void(readModelXml(bundle.first, bundle.files, bundle.report));
  // Whatever the input says, nothing outside its folder is written to or contacted.
  buildProject(bundle.root,
               {.project = {.output = bundle.root / "dist", .cache = bundle / "cache", .remote = {"none"}}},
               bundle.report);
}

// An avatar or a bone map, for the skeleton in rig.bvh.
void readRigFile(Bundle& bundle) {
  const Model model = readBvh(*bundle.files.read(bundle.root / "rig.bvh"), bundle.report);
  const rig::Rig rig(model);
  const SharedBytes bytes = bundle.files.read(bundle.first);
  if (bundle.first.text().ends_with(".map.json")) {
    writeBoneMap(rig, rig, readBoneMap(*bytes, rig, rig, bundle.report));
  } else {
    writeAvatar(rig, readAvatar(*bytes, rig, bundle.report));
  }
}

template <void (*Read)(Bundle&)>
void readBundle(ByteView input) {
  Bundle bundle(input);
  Read(bundle);
  rethrowFaults(bundle.report);
}

// What a remote cache may send, once its seal has passed.
void readRecords(ByteView input) {
  for (const Record& record : decodeRecords(input).value_or(std::vector<Record>())) renderJson(record.report);
}

// Whatever damage the file holds, a new entry can be read back, also after a rewrite.
void readJournal(ByteView input) {
  const TempFolder folder;
  writeFile(folder / "journal", input);
  const Digest name = sha256(asBytes("name"));
  Journal(folder / "journal").put(name, asBytes("value"));
  Journal journal(folder / "journal");
  const size_t count = journal.count();
  journal.keepOnly([](const Digest&, ByteView) { return true; });
  if (journal.count() != count || journal.damagedStretches() || asText(journal.get(name)) != "value")
    throw std::logic_error("the journal lost an entry");
}

void readImage(ByteView input) {
  const ImageInfo info = probeImage(input);
  if (int64_t{info.width} * info.height > kMaxPixels) return;
  Report report;
  decodeTexture(input, {.applyProfile = true}, report);
}

void readSound(ByteView input) {
  Report report;
  audio::probeOgg(input);
  audio::decodeSound(input, report);
}

void readHdr(ByteView input) {
  const HdrInfo info = probeHdr(input);
  Report report;
  if (int64_t{info.width} * info.height <= kMaxPixels) decodeHdr(input, report);
}

void readAseprite(ByteView input) {
  readAsepriteTimeline(input);
  readImage(input);
}

void readFont(ByteView input) {
  const Font font(input);
  Font(font.subset(charactersInRanges(font.characters(), std::vector<std::string>{"U+41-43"}))).toWoff2();
}

constexpr FuzzTarget kTargets[] = {
    {"sound", readSound},
    {"hdr", readHdr},
    {"aseprite", readAseprite},
    {"font", readFont},
    {"gltf", readAlone<readGltf>},
    {"fbx", readAlone<fbx>},
    {"obj", readBundle<loadFirst>},
    {"bvh", readAlone<bvh>},
    {"pmx", readAlone<readPmx>},
    {"unity", readBundle<readUnity>},
    {"unreal", readBundle<readUnreal>},
    {"level", readBundle<readLevel>},
    {"image", readImage},
    {"project", readBundle<readProject>},
    {"record", readRecords},
    {"rig", readBundle<readRigFile>},
    {"journal", readJournal},
};

}  // namespace

std::span<const FuzzTarget> fuzzTargets() { return kTargets; }

}  // namespace smelt::test
