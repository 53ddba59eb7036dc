// After any sequence of edits, an incremental build gives what a clean one does, apart from the last good files of the
// assets that fail. SMELT_EDIT_STEPS and SMELT_EDIT_SEED choose a longer or another sequence.
#include <random>
#include <set>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "commands/import.h"
#include "config/scan_rules.h"
#include "core/json.h"
#include "io/load_model.h"
#include "support/projects.h"
#include "support/shapes.h"

namespace smelt {
namespace {

using Contents = std::map<std::string, std::string>;

int numberFromEnvironment(const char* name, int otherwise) {
  const char* value = std::getenv(name);
  return value ? std::atoi(value) : otherwise;
}

class RandomEditor {
 public:
  RandomEditor(const test::TestProject& project, int seed) : project_(project), random_(seed) {}

  std::string profile = "web";

  // Returns what it did.
  std::string edit() {
    using Edit = std::string (RandomEditor::*)();
    static constexpr std::array<Edit, 17> kEdits{
        &RandomEditor::addImage,   &RandomEditor::addImage,    &RandomEditor::addModel,    &RandomEditor::addModel,
        &RandomEditor::addData,    &RandomEditor::addAtlas,    &RandomEditor::rename,      &RandomEditor::swap,
        &RandomEditor::remove,     &RandomEditor::breakFile,   &RandomEditor::setSidecar,  &RandomEditor::setRules,
        &RandomEditor::setProfile, &RandomEditor::importParts, &RandomEditor::editFolders, &RandomEditor::loseCache,
        &RandomEditor::addObj};
    return (this->*kEdits[below(kEdits.size())])();
  }

  std::string repair(const std::set<std::string>& failing) {
    if (broken_.empty()) {
      for (const std::string& name : failing) removeSource(name);
      return "remove what fails";
    }
    for (const auto& [name, content] : std::exchange(broken_, {})) {
      if (isTaken(project_ / name)) project_.write(name, content);
    }
    return "restore";
  }

  size_t below(size_t count) { return random_() % count; }

 private:
  std::string oneOf(const std::vector<std::string>& words) { return words.empty() ? "" : words[below(words.size())]; }
  std::string anyFolder() { return oneOf({"", "a/", "a/deep/", "b/"}); }
  std::string anyImageName() { return anyFolder() + oneOf({"p.png", "q.png", "wood_n.png"}); }
  static std::string relative(const std::string& name, const std::string& from) {
    return Path('/' + name).relativeTo(Path('/' + from).parent());
  }

  std::vector<std::string> sources(std::string_view suffix = {}) const {
    std::vector<std::string> names;
    for (const Path& file : test::filesBelow(project_.path())) {
      const std::string name = file.relativeTo(project_.path());
      if (name.starts_with("dist/") || name.starts_with('.') || isBookkeeping(file.filename().text())) continue;
      if (name.ends_with(suffix)) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  std::string imageFor(const std::string& user) {
    const std::string existing = oneOf(sources(".png"));
    return relative(existing.empty() || below(8) == 0 ? anyImageName() : existing, user);
  }

  void removeSource(const std::string& name) {
    for (const char* suffix : {"", ".meta.json"}) removeFile(project_ / (name + suffix));
  }

  std::string addImage() {
    const std::string name = anyImageName();
    project_.write(name, test::patternPng(8, static_cast<int>(below(5))));
    return "write " + name;
  }

  std::string addModel() {
    const std::string name = anyFolder() + oneOf({"m.glb", "n.glb", "g.gltf"});
    Model model = test::emptyModel();
    Material material{{"Paint"}};
    material.alphaMode = std::array{AlphaMode::Opaque, AlphaMode::Mask, AlphaMode::Blend}[below(3)];
    for (TextureSlot* slot : {&material.baseColorMap, &material.normalMap}) {
      if (below(4) == 0) continue;
      slot->texture = below(3) == 0 ? test::addTexture(model, test::patternPng(8, static_cast<int>(below(5))))
                                    : test::addTexture(model, {}, imageFor(name));
    }
    test::addShape(model, oneOf({"Box", "Crate"}), test::boxShape(), model.materials.add(material));
    // A .gltf is not saved if one of its images has been edited since.
    ignoringErrors([&] { project_.save(name, model); });
    return "write " + name;
  }

  // Its texture is found by the name alone, wherever that is unique.
  std::string addObj() {
    const std::string folder = anyFolder();
    project_.write(folder + "o.mtl", "newmtl Paint\nmap_Kd C:/work/" + oneOf({"p.png", "q.png"}));
    project_.write(folder + "o.obj", "mtllib o.mtl\nusemtl Paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    return "write " + folder + "o.obj";
  }

  std::string addData() {
    const std::string name = anyFolder() + oneOf({"s.m4a", "d.json", "f.fnt", "t.tmx", "notes.txt"});
    const std::string image = imageFor(name);
    project_.write(name, name.ends_with(".fnt")   ? fmt::format("page id=0 file=\"{}\"\n", image)
                         : name.ends_with(".tmx") ? fmt::format("<map><image source=\"{}\"/></map>", image)
                                                  : fmt::format("[{}]", below(3)));
    return "write " + name;
  }

  std::string addAtlas() {
    const std::string name = anyFolder() + "x.atlas.json";
    Json members{oneOf({"*.png", "/a/**", "/p.png"})};
    if (const Json entry = project_.entry('/' + oneOf(sources(".png"))); !entry.is_null())
      members.push_back(entry["guid"]);
    project_.write(name, toText(Json{{"members", members}}));
    return "write " + name;
  }

  std::string rename() {
    const std::string from = oneOf(sources());
    const std::string to = anyFolder() + oneOf({"", "r"}) + Path(from).filename().text();
    if (from.empty() || isTaken(project_ / to)) return "nothing";
    moveFile(project_ / from, project_ / to);
    const bool withSidecar = below(2) && isTaken(project_ / (from + ".meta.json"));
    if (withSidecar) moveFile(project_ / (from + ".meta.json"), project_ / (to + ".meta.json"));
    return fmt::format("rename {} to {}{}", from, to, withSidecar ? " with its sidecar" : "");
  }

  std::string swap() {
    const std::vector<std::string> names = sources(oneOf({".png", ".glb"}));
    const std::string suffix = oneOf({"", ".meta.json"});
    const Path first = project_ / (oneOf(names) + suffix);
    const Path second = project_ / (oneOf(names) + suffix);
    if (first == second || !stampOf(first) || !stampOf(second)) return "nothing";
    if (below(5) == 0) {
      test::copyFiles(first, project_ / ".copy");
      moveFile(project_ / ".copy", second);
      return fmt::format("copy {} over {}", first.text(), second.text());
    }
    moveFile(first, project_ / ".swap");
    moveFile(second, first);
    moveFile(project_ / ".swap", second);
    return fmt::format("swap {} and {}", first.text(), second.text());
  }

  std::string remove() {
    const std::string name = oneOf(sources()) + oneOf({"", "", ".meta.json"});
    if (stampOf(project_ / name)) removeFile(project_ / name);
    return "remove " + name;
  }

  std::string breakFile() {
    const std::string name = oneOf(sources()) + oneOf({"", "", ".meta.json"});
    if (!stampOf(project_ / name)) return "nothing";
    const std::string content = project_.read(name);
    broken_.emplace(name, content);
    project_.write(name, content.substr(0, content.size() / 2));
    return "break " + name;
  }

  Json anySettings() {
    return parseJson(oneOf({"{}", R"({"texture": {"maxSize": 4}})", R"({"texture": {"format": "ktx2-uastc"}})",
                            R"({"texture": {"format": "webp"}})", R"({"type": "ui"})", R"({"model": {"lodCount": 2}})",
                            R"({"doctor": {"fixMetallic": true}})", R"({"texture": {"format": "copy"}})"}));
  }

  std::string setSidecar() {
    const std::string source = oneOf(sources());
    if (source.empty()) return "nothing";
    const std::string name = source + ".meta.json";
    Json sidecar = Json::object();
    ignoringErrors([&] { sidecar = parseJson(project_.read(name)); });
    for (const char* key : {"texture", "type", "model", "doctor"}) sidecar.erase(key);
    sidecar.update(anySettings());
    project_.write(name, toText(sidecar));
    return fmt::format("set {} to {}", name, toText(sidecar));
  }

  std::string setRules() {
    Json rule = anySettings();
    rule["match"] = oneOf({"**", "a/**", "*.glb", "p.png"});
    Json config{{"defaults", Json::array({rule})}, {"parts", below(2) == 0}};
    if (below(4) == 0) config["exclude"] = {oneOf({"a/deep/", "q.png", "m.glb"})};
    if (below(4) == 0) config["include"] = {oneOf({"*.txt", "*.bin"})};
    project_.write("smelt.json", toText(config));
    return "set smelt.json to " + toText(config);
  }

  std::string setProfile() { return "use the profile " + (profile = oneOf({"web", "web", "plain", "mobile"})); }

  std::string importParts() {
    if (const std::string name = oneOf(sources(".mat.json")); !name.empty() && below(2)) {
      ignoringErrors([&] {
        Json material = parseJson(project_.read(name));
        const Json image = project_.entry('/' + oneOf(sources(".png")));
        if (below(2) && !image.is_null()) material["texture"] = image["guid"];
        material["color"] = below(256);
        project_.write(name, toText(material));
      });
      return "edit " + name;
    }
    const std::string name = oneOf(sources(".glb"));
    Report ignored;
    if (!name.empty()) importModel(project_ / name, {.project = project_.path()}, ignored);
    return "import " + name;
  }

  std::string editFolders() {
    const std::string folder = oneOf({"a", "a/deep", "b", "empty"});
    const Path marker = project_ / folder / oneOf({".gitignore", ".gitignore", ".gdignore"});
    switch (below(5)) {
      case 0: removeFolderTree(project_ / folder); return "remove the folder " + folder;
      case 1: makeFolders(project_ / folder); return "make the folder " + folder;
      case 2: writeFile(marker, asBytes("*.json\n")); return "write " + marker.text();
      default: break;
    }
    for (const char* name : {".gitignore", ".gdignore"}) removeFile(project_ / folder / name);
    return "remove the markers of " + folder;
  }

  std::string loseCache() {
    const std::string what = oneOf({"graphs", "blobs.journal", "records.journal", ""});
    removeFolderTree(project_ / ".smelt" / what);
    return "remove .smelt/" + what;
  }

  const test::TestProject& project_;
  std::mt19937 random_;
  std::map<std::string, std::string> broken_;
};

std::set<std::string> failingIn(const Report& report) {
  std::set<std::string> names;
  for (const Message& message : report.messages()) {
    const size_t suffix = message.file.ends_with(kSidecarSuffix) ? kSidecarSuffix.size() : 0;
    if (message.severity == Severity::Error) names.insert(message.file.substr(0, message.file.size() - suffix));
  }
  return names;
}

std::map<std::string, Json> entriesIn(const Contents& files) {
  std::map<std::string, Json> entries;
  const Json manifest = parseJson(files.at("assets.manifest.json"));
  for (const Json& entry : manifest["assets"]) entries[entry["path"]] = entry;
  return entries;
}

// What holds even while assets fail: the folder has exactly the files that the manifest names, and no GUID repeats.
void expectWhole(const Contents& files) {
  std::set<std::string> named{"assets.manifest.json"};
  std::set<std::string> guids;
  for (const auto& [path, entry] : entriesIn(files)) {
    EXPECT_TRUE(guids.insert(entry["guid"]).second) << path;
    for (const char* key : {"files", "uses"}) {
      for (const Json& file : entry.value(key, Json::array())) named.insert(file.get<std::string>().substr(1));
    }
    const Json copies = entry.value("copies", Json::object());
    for (const auto& copy : copies.items()) named.insert(copy.key().substr(1));
  }
  std::set<std::string> present;
  for (const auto& [name, content] : files) present.insert(name);
  EXPECT_EQ(present, named);
}

std::string endOf(const std::string& text) {
  return testing::PrintToString(text.substr(text.size() - std::min<size_t>(text.size(), 200)));
}

std::string lastingMessagesOf(const Report& report) {
  std::string text;
  for (const Message& message : report.messages())
    text += message.code == "project.renamed" ? "" : describe(message) + '\n';
  return text;
}

// A failing asset's last good files still sample their images, name their pages and hold their sprites, which thus stay
// as they were.
void expectEqualApartFromFailures(const Contents& incremental, const Contents& clean,
                                  const std::set<std::string>& failing, const std::set<std::string>& failingClean) {
  const std::map<std::string, Json> entries = entriesIn(incremental);
  const bool imagesMayDiffer = std::ranges::any_of(
      failingClean, [](const std::string& name) { return !name.ends_with(".m4a") && !name.ends_with(".atlas.json"); });
  for (const auto& [path, entry] : entriesIn(clean)) {
    if (imagesMayDiffer && (entry["type"] == "texture" || entry["type"] == "sprite" || entry.contains("uses") ||
                            entry["type"] == "material" || entry["type"] == "mesh")) {
      continue;
    }
    if (failing.contains(path.substr(1))) continue;
    ASSERT_TRUE(entries.contains(path)) << path;
    const auto fails = [&](const Json& atlas) { return failing.contains(atlas.get<std::string>().substr(1)); };
    if (std::ranges::any_of(entries.at(path).value("packedIn", Json::array()), fails)) continue;
    EXPECT_EQ(entries.at(path), entry);
  }
}

TEST(Engine, AnySequenceOfEditsGivesTheOutputOfACleanBuild) {
  const test::TestProject project;
  project.rebuilt();
  RandomEditor editor(project, numberFromEnvironment("SMELT_EDIT_SEED", 1));
  const int steps = numberFromEnvironment("SMELT_EDIT_STEPS", 150);
  std::vector<std::string> history;
  std::set<std::string> failing;
  int exactSteps = 0;
  for (int step = 0; step < steps && !HasFailure(); ++step) {
    if (!failing.empty() && editor.below(2)) history.push_back(editor.repair(failing));
    for (size_t edits = editor.below(3); edits < 3; edits += 2) history.push_back(editor.edit());
    history.push_back(fmt::format("build {}", step));
    const Report report = project.build({.project = {.profile = editor.profile}});
    const test::TempFolder elsewhere;
    const Report cleanReport = project.build(
        {.project = {
             .output = elsewhere / "out", .cache = elsewhere / "cache", .frozen = true, .profile = editor.profile}});
    const Contents incremental = project.outputs();
    const Contents clean = test::TestProject::contentsOf(elsewhere / "out");

    failing = failingIn(report);
    const std::set<std::string> failingClean = failingIn(cleanReport);
    expectWhole(incremental);
    expectWhole(clean);
    EXPECT_EQ(failing.empty(), failingClean.empty()) << test::messagesOf(report) << test::messagesOf(cleanReport);
    if (failingClean.empty()) {
      ++exactSteps;
      EXPECT_EQ(entriesIn(incremental), entriesIn(clean));
      EXPECT_EQ(incremental.size(), clean.size());
      for (const auto& [name, content] : clean) {
        const std::string own = incremental.contains(name) ? incremental.at(name) : "";
        EXPECT_TRUE(own == content) << name << " ends in\n" << endOf(own) << "\nand not\n" << endOf(content);
      }
      EXPECT_EQ(lastingMessagesOf(report), lastingMessagesOf(cleanReport));
      EXPECT_EQ(test::countIn(report, "built") + test::countIn(report, "cached"), test::countIn(cleanReport, "built"));
    } else if (!cleanReport.has("project.duplicate-guid")) {
      // Of two assets with one GUID, only the incremental build knows which came first.
      EXPECT_THAT(failing, testing::IsSubsetOf(failingClean)) << test::messagesOf(report);
      expectEqualApartFromFailures(incremental, clean, failing, failingClean);
    }
  }
  if (HasFailure()) {
    for (const std::string& line : std::span(history).last(std::min<size_t>(history.size(), 24)))
      std::puts(line.c_str());
  }
  EXPECT_GT(exactSteps, steps / 4);
}

}  // namespace
}  // namespace smelt
