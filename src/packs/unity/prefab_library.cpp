#include "packs/unity/prefab_library.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/limits.h"
#include "core/text.h"

namespace smelt::unity {
namespace {

// Of all files together. A few small prefabs that each hold many of the next would otherwise fill any memory.
constexpr size_t kMaxObjects = 2'000'000;

constexpr Class kReadClasses[] = {Class::GameObject,
                                  Class::Transform,
                                  Class::Camera,
                                  Class::MeshRenderer,
                                  Class::MeshFilter,
                                  Class::Rigidbody,
                                  Class::MeshCollider,
                                  Class::BoxCollider,
                                  Class::Animator,
                                  Class::Light,
                                  Class::Animation,
                                  Class::MonoBehaviour,
                                  Class::SphereCollider,
                                  Class::CapsuleCollider,
                                  Class::SkinnedMeshRenderer,
                                  Class::CharacterController,
                                  Class::NavMeshAgent,
                                  Class::LodGroup,
                                  Class::RectTransform,
                                  Class::PrefabInstance};
constexpr std::pair<int, std::string_view> kLeftOutClasses[] = {
    {96, "trails"}, {120, "lines"}, {198, "particle systems"}, {212, "sprites"}, {218, "terrains"}, {223, "canvases"}};
constexpr std::pair<int, std::string_view> kClassesLeftOutOfGame[] = {{50, "2D physics"},
                                                                      {58, "2D physics"},
                                                                      {60, "2D physics"},
                                                                      {61, "2D physics"},
                                                                      {68, "2D physics"},
                                                                      {70, "2D physics"},
                                                                      {59, "joints"},
                                                                      {138, "joints"},
                                                                      {144, "joints"},
                                                                      {145, "joints"},
                                                                      {153, "joints"},
                                                                      {82, "audio sources"},
                                                                      {95, "the clips of animators"},
                                                                      {111, "the clips of animators"},
                                                                      {102, "text meshes"},
                                                                      {114, "the fields of scripts"},
                                                                      {119, "projectors"},
                                                                      {146, "wheel colliders"},
                                                                      {154, "terrain colliders"},
                                                                      {183, "cloth"},
                                                                      {195, "navigation"},
                                                                      {208, "navigation"},
                                                                      {215, "reflection probes"},
                                                                      {220, "light probes"},
                                                                      {320, "timelines"},
                                                                      {483693784, "tile maps"}};

// Unity 2018.3 renamed the fields that tie an object to its prefab.
Value eitherField(const Value& fields, std::string_view now, std::string_view before) {
  return fields[now] ? fields[now] : fields[before];
}

int64_t instanceIdOf(const Value& fields) {
  return eitherField(fields, "m_PrefabInstance", "m_PrefabInternal")["fileID"].integer();
}

void checkObjectCount(size_t objects) {
  if (objects > kMaxObjects)
    throw Error("unity.too-large", fmt::format("expands to more than {} objects", kMaxObjects));
}

void checkDepth(size_t files) {
  if (files > limits::kNesting)
    throw Error("unity.too-deep", fmt::format("prefabs nest more than {} deep", limits::kNesting));
}

bool isTransform(Class type) { return type == Class::Transform || type == Class::RectTransform; }

Prefab opaquePrefab(std::string name) { return {.objects = {{std::move(name)}}, .opaque = true}; }

// Every instance overrides its root's place and order, which tells the root's id without the prefab.
int64_t likelyRootId(const std::vector<Value>& modifications) {
  std::map<int64_t, int> votes;
  for (const Value& modification : modifications) {
    const std::string_view path = modification["propertyPath"].text();
    if (path == "m_RootOrder" || path.starts_with("m_Local"))
      votes[modification["target"]["fileID"].integer()] += path == "m_RootOrder"              ? 100
                                                           : path.starts_with("m_LocalScale") ? 0
                                                                                              : 1;
  }
  const auto best = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return best == votes.end() ? 0 : best->first;
}

}  // namespace

class PrefabLibrary::Reader {
 public:
  Reader(PrefabLibrary& library, const std::string& guid) : library_(library), guid_(guid) {}

  Prefab read(const std::vector<Object>& objects) {
    forEach(objects, false, [&](const Object& object, Class type) { addOwn(object, type); });
    forEach(objects, false, [&](const Object& object, Class type) {
      if (type == Class::PrefabInstance) instantiate(object);
    });
    forEach(objects, true, [&](const Object& object, Class type) { addStandIn(object, type); });
    forEach(objects, false, [&](const Object& object, Class type) { attach(object, type); });
    forEach(objects, false, [&](const Object& object, Class type) { link(object.fields(), object.fileId, type); });
    const auto root = std::ranges::find(prefab_.objects, kNoIndex, &GameObject::parent);
    prefab_.root = static_cast<uint32_t>(root - prefab_.objects.begin());
    return std::move(prefab_);
  }

 private:
  template <class Visit>
  static void forEach(const std::vector<Object>& objects, bool stripped, Visit visit) {
    for (const Object& object : objects) {
      if (object.stripped == stripped && object.fields()) visit(object, static_cast<Class>(object.classId));
    }
  }

  void count(size_t objects) { checkObjectCount(library_.objectCount_ += objects); }

  Reference global(Reference reference) const {
    if (reference && reference.guid.empty()) reference.guid = guid_;
    return reference;
  }

  uint32_t objectAt(const Value& reference) const {
    const auto found = prefab_.handles.find(reference["fileID"].integer());
    return found == prefab_.handles.end() ? kNoIndex : found->second.object;
  }

  void addOwn(const Object& object, Class type) {
    const Value fields = object.fields();
    if (isTransform(type)) expanded_.insert(instanceIdOf(fields));
    if (type != Class::GameObject) return;
    count(1);
    prefab_.own.push_back(static_cast<uint32_t>(prefab_.objects.size()));
    prefab_.handles[object.fileId] = {prefab_.own.back(), type};
    prefab_.objects.push_back({.name = std::string(fields["m_Name"].text()),
                               .active = fields["m_IsActive"].flag(true),
                               .editorOnly = fields["m_TagString"].text() == "EditorOnly"});
    addComponent(prefab_.objects.back().components, type, fields);
  }

  void instantiate(const Object& object) {
    const Reference asset = eitherField(object.fields(), "m_SourcePrefab", "m_ParentPrefab").reference();
    // Old files also hold an instance's objects in full, and a prefab's own record has no source.
    if (!asset || expanded_.contains(object.fileId)) return;
    const Prefab& source = library_.sourceOf(asset.guid);
    count(source.objects.size());
    const auto first = static_cast<uint32_t>(prefab_.objects.size());
    const Instance instance{asset.guid, &source, first, first + source.root};
    instanceOf_[object.fileId] = prefab_.instances.size();
    prefab_.instances.push_back(instance);
    for (GameObject copy : source.objects) {
      if (copy.parent != kNoIndex) copy.parent += first;
      if (copy.lodGroup != kNoIndex) copy.lodGroup += first;
      for (uint32_t& bone : copy.bones) bone += first;
      prefab_.objects.push_back(std::move(copy));
    }
    // This is how an outer file names what is inside a nested prefab.
    for (auto entry = source.handles.begin(); guid_ != kOwnFile && entry != source.handles.end(); ++entry)
      prefab_.handles.try_emplace((object.fileId ^ entry->first) & INT64_MAX,
                                  Handle{first + entry->second.object, entry->second.type, entry->second.slot});
    modify(instance, object.fields()["m_Modification"]);
  }

  static std::optional<Handle> inside(const Instance& instance, const Value& reference) {
    const auto found = instance.source->handles.find(reference["fileID"].integer());
    if (found == instance.source->handles.end()) return std::nullopt;
    return Handle{instance.first + found->second.object, found->second.type, found->second.slot};
  }

  void modify(const Instance& instance, const Value& changes) {
    std::vector<Value> modifications = changes["m_Modifications"].items();
    std::ranges::stable_partition(modifications,
                                  [](const Value& each) { return each["propertyPath"].text().ends_with(".size"); });
    const bool findsRoot = std::ranges::any_of(modifications, [&](const Value& each) {
      const std::optional<Handle> target = inside(instance, each["target"]);
      return target && target->object == instance.root;
    });
    const int64_t rootId = findsRoot ? 0 : likelyRootId(modifications);
    for (const Value& modification : modifications) {
      std::optional<Handle> target = inside(instance, modification["target"]);
      if (!target && !findsRoot) target = guessTarget(instance, modification, rootId, modifications);
      if (!target) continue;
      GameObject& object = prefab_.objects[target->object];
      applyOverride(object, target->type, modification);
      overrideComponent(object.components, target->type, target->slot, modification);
      if (modification["propertyPath"].text().starts_with("m_BlendShapeWeights.Array.data"))
        noteShapeWeight(modification["value"]);
      object.mesh = global(std::move(object.mesh));
      for (Collider& collider : object.components.colliders) collider.mesh = global(std::move(collider.mesh));
      for (Reference& material : object.materials) material = global(std::move(material));
    }
    for (const char* list : {"m_RemovedComponents", "m_RemovedGameObjects"}) {
      for (const Value& removed : changes[list].items()) {
        if (const std::optional<Handle> target = inside(instance, removed)) remove(*target);
      }
    }
  }

  // The root's GameObject is the first that is given a name, or failing that the first that is switched.
  static std::optional<Handle> guessTarget(const Instance& instance, const Value& modification, int64_t rootId,
                                           const std::vector<Value>& all) {
    const int64_t id = modification["target"]["fileID"].integer();
    const auto pathOf = [](const Value& each) { return each["propertyPath"].text(); };
    if (id == rootId) return Handle{instance.root, Class::Transform};
    if (pathOf(modification) != "m_Name" && pathOf(modification) != "m_IsActive") return std::nullopt;
    auto first = std::ranges::find(all, "m_Name", pathOf);
    if (first == all.end()) first = std::ranges::find(all, "m_IsActive", pathOf);
    return (*first)["target"]["fileID"].integer() == id ? std::optional(Handle{instance.root, Class::GameObject})
                                                        : std::nullopt;
  }

  void noteShapeWeight(const Value& weight) {
    if (weight.number() != 0) library_.leftOut_.emplace("the weights that renderers give blend shapes");
  }

  void remove(Handle target) {
    GameObject& object = prefab_.objects[target.object];
    if (target.type == Class::GameObject) object.removed = true;
    if (target.type == Class::MeshRenderer || target.type == Class::SkinnedMeshRenderer) object.renders = false;
    if (target.type == Class::MeshFilter) object.mesh = {};
    if (target.type == Class::Light) object.light.reset();
    removeComponent(object.components, target.type, target.slot);
  }

  void addStandIn(const Object& object, Class type) {
    const auto known = instanceOf_.find(instanceIdOf(object.fields()));
    if (known == instanceOf_.end()) return;
    const Instance& instance = prefab_.instances[known->second];
    const std::optional<Handle> target =
        inside(instance, eitherField(object.fields(), "m_CorrespondingSourceObject", "m_PrefabParentObject"));
    if (!target && !isTransform(type)) return;
    if (!target) approximated_.insert(object.fileId);
    prefab_.handles[object.fileId] = target.value_or(Handle{instance.root, type});
  }

  void attach(const Object& component, Class type) {
    const Value fields = component.fields();
    const uint32_t index = objectAt(fields["m_GameObject"]);
    if (index == kNoIndex) return;
    GameObject& object = prefab_.objects[index];
    prefab_.handles[component.fileId] = {index, type, addComponent(object.components, type, fields)};
    for (Collider& collider : object.components.colliders) collider.mesh = global(std::move(collider.mesh));
    if (fields["m_Material"].reference() && type != Class::MonoBehaviour)
      library_.leftOutOfGame_.emplace("physics materials");
    if (isTransform(type)) {
      object.position = fields["m_LocalPosition"].vector();
      object.rotation = fields["m_LocalRotation"].vector({0, 0, 0, 1});
      object.scale = fields["m_LocalScale"].vector(glm::vec4(1));
    }
    if (type == Class::MeshFilter || type == Class::SkinnedMeshRenderer)
      object.mesh = global(fields["m_Mesh"].reference());
    if (type == Class::MeshRenderer || type == Class::SkinnedMeshRenderer) {
      object.renders = fields["m_Enabled"].flag(true);
      object.onlyShadows = fields["m_CastShadows"].integer() == kShadowsOnly;
      object.materials.clear();
      for (const Value& material : fields["m_Materials"].items())
        object.materials.push_back(global(material.reference()));
      object.hasNoMaterials = fields["m_Materials"] && object.materials.empty();
      for (const Value& weight : fields["m_BlendShapeWeights"].items()) noteShapeWeight(weight);
    }
    if (type == Class::Light) {
      object.light = {fields["m_Type"].integer(LightSettings::kPoint),
                      fields["m_Color"].vector(glm::vec4(1)),
                      fields["m_Intensity"].number(1),
                      fields["m_Range"].number(10),
                      fields["m_SpotAngle"].number(30),
                      fields["m_InnerSpotAngle"].number(),
                      fields["m_Enabled"].flag(true)};
    }
  }

  void setParent(uint32_t child, const Value& parent) {
    prefab_.objects[child].parent = objectAt(parent);
    prefab_.objects[child].approximate = approximated_.contains(parent["fileID"].integer());
  }

  // A script may move or hide any object that one of its fields names.
  void markReferenced(const Value& fields, Class type) {
    std::vector<Reference> references;
    if (type == Class::MonoBehaviour) collectReferences(fields, references);
    for (const Value& change : fields["m_Modification"]["m_Modifications"].items()) {
      if (!change["propertyPath"].text().starts_with("m_")) references.push_back(change["objectReference"].reference());
    }
    for (const Reference& reference : references) {
      const auto found = reference.guid.empty() ? prefab_.handles.find(reference.fileId) : prefab_.handles.end();
      if (found != prefab_.handles.end()) prefab_.objects[found->second.object].components.isReferenced = true;
    }
  }

  void link(const Value& fields, int64_t fileId, Class type) {
    markReferenced(fields, type);
    if (type == Class::PrefabInstance && instanceOf_.contains(fileId))
      setParent(prefab_.instances[instanceOf_[fileId]].root, fields["m_Modification"]["m_TransformParent"]);
    const uint32_t index = objectAt(fields["m_GameObject"]);
    if (index == kNoIndex) return;
    if (isTransform(type)) setParent(index, fields["m_Father"]);
    for (const Value& bone : fields["m_Bones"].items()) {
      if (objectAt(bone) != kNoIndex) prefab_.objects[index].bones.push_back(objectAt(bone));
    }
    if (type != Class::LodGroup || !fields["m_Enabled"].flag(true)) return;
    std::map<uint32_t, uint32_t> levelsOf;  // a renderer may be in several
    for (uint32_t bit = 1; const Value& level : fields["m_LODs"].items()) {
      for (const Value& entry : level["renderers"].items()) levelsOf[objectAt(entry["renderer"])] |= bit;
      bit <<= 1;
    }
    for (const auto& [shown, levels] : levelsOf) {
      if (shown == kNoIndex) continue;
      prefab_.objects[shown].lodGroup = index;
      prefab_.objects[shown].lodLevels = levels;
    }
  }

  PrefabLibrary& library_;
  const std::string& guid_;
  Prefab prefab_;
  std::unordered_map<int64_t, size_t> instanceOf_;
  std::set<int64_t> expanded_;
  std::set<int64_t> approximated_;
};

Prefab PrefabLibrary::read(const Path& file) { return readFile(file, std::string(kOwnFile)); }

// Follows the instances without copying anything, so that what is past a limit is refused while that is still cheap.
PrefabLibrary::Extent PrefabLibrary::measure(const std::vector<Object>& objects, size_t filesAbove) {
  Extent extent;
  for (const Object& object : objects) {
    if (object.stripped) continue;
    extent.objects += static_cast<Class>(object.classId) == Class::GameObject;
    if (static_cast<Class>(object.classId) != Class::PrefabInstance) continue;
    const Reference asset = eitherField(object.fields(), "m_SourcePrefab", "m_ParentPrefab").reference();
    if (!asset) continue;
    const Extent source = measureSource(asset.guid, filesAbove + 1);
    extent.depth = std::max(extent.depth, source.depth + 1);
    // An old file may hold the instance's objects itself, which are counted already.
    if (object.fields()["m_SourcePrefab"]) extent.objects += source.objects;
  }
  checkDepth(filesAbove + extent.depth);
  checkObjectCount(measuredObjects_ += extent.objects);
  return extent;
}

PrefabLibrary::Extent PrefabLibrary::measureSource(const std::string& guid, size_t filesAbove) {
  // What cannot be read, or holds itself, stands as one empty object.
  const auto [entry, added] = extents_.try_emplace(guid, Extent{.objects = 1, .depth = 0});
  const std::optional<Path> path = added ? assets_.find(guid, {}) : std::nullopt;
  if (!path) return entry->second;
  if (const ModelAsset* model = modelOf(guid)) entry->second.objects = model->prefab.objects.size();
  if (isImportedModel(*path)) return entry->second;
  checkDepth(filesAbove + 1);
  std::vector<Object> objects;
  // A fault in the file is reported when it is expanded.
  ignoringErrors([&] {
    rejectOtherModel(*path);
    objects = readObjects(*assets_.files().read(*path),
                          [](int id) { return static_cast<Class>(id) == Class::PrefabInstance; });
  });
  if (!objects.empty()) entry->second = measure(objects, filesAbove);
  return entry->second;
}

Prefab PrefabLibrary::readFile(const Path& file, const std::string& guid) {
  checkDepth(reading_.size() + 1);
  const std::vector<Object> objects = readObjects(
      *assets_.files().read(file), [](int id) { return std::ranges::count(kReadClasses, static_cast<Class>(id)) > 0; });
  for (const auto& [classId, name] : kLeftOutClasses) {
    if (std::ranges::count(objects, classId, &Object::classId)) leftOut_.emplace(name);
  }
  for (const auto& [classId, name] : kClassesLeftOutOfGame) {
    if (std::ranges::count(objects, classId, &Object::classId)) leftOutOfGame_.emplace(name);
  }
  if (reading_.empty()) measure(objects, 0);
  reading_.push_back(file);
  const std::unique_ptr<std::vector<Path>, void (*)(std::vector<Path>*)> done(&reading_,
                                                                              [](auto* files) { files->pop_back(); });
  return Reader(*this, guid).read(objects);
}

const Prefab& PrefabLibrary::sourceOf(const std::string& guid) {
  if (const auto known = prefabs_.find(guid); known != prefabs_.end()) return known->second;
  if (const auto known = models_.find(guid); known != models_.end() && known->second) return known->second->prefab;
  const std::optional<Path> path = assets_.find(guid, "prefab");
  if (const ModelAsset* model = path ? modelOf(guid) : nullptr) return model->prefab;

  Prefab prefab = opaquePrefab(path ? path->stem().text() : guid);
  if (const auto start = path ? std::ranges::find(reading_, *path) : reading_.end(); start != reading_.end()) {
    std::string chain;
    for (auto file = start; file != reading_.end(); ++file) chain += assets_.relative(*file) + " holds ";
    const auto [entry, added] = prefabs_.try_emplace(guid + " in " + reading_.back().text(), std::move(prefab));
    if (added)
      assets_.report().warn("unity.prefab-cycle", chain + assets_.relative(*path) + "; left that last one empty");
    return entry->second;
  }
  if (path && !isImportedModel(*path)) {
    assets_.attempt(*path, [&] {
      rejectOtherModel(*path);
      try {
        Prefab whole = readFile(*path, guid);
        if (whole.root >= whole.objects.size()) throw Error("unity.no-root", "has no root object");
        prefab = std::move(whole);
      } catch (const Error& error) {
        if (error.code() == "unity.binary") prefab = guess(*path);
        throw;
      }
    });
  }
  return prefabs_[guid] = std::move(prefab);
}

const ModelAsset* PrefabLibrary::modelOf(const std::string& guid) {
  if (onlyModel_) return onlyModel_->meta.guid == guid ? onlyModel_ : nullptr;
  const auto [entry, added] = models_.try_emplace(guid);
  const std::optional<Path> path = added ? assets_.find(guid, {}) : std::nullopt;
  if (path && isImportedModel(*path)) {
    assets_.attempt(*path, [&] {
      auto asset = std::make_unique<ModelAsset>(
          importModel(*path, {.keepLocalAxes = true, .localOrigins = false}, obj::Parts::Groups, assets_));
      asset->meta.guid = guid;
      numberParts(*asset);
      entry->second = std::move(asset);
    });
  }
  return entry->second.get();
}

// The FBX nearby whose name is the longest start of the prefab's, and in it the node of the prefab's name.
Prefab PrefabLibrary::guess(const Path& binary) {
  const std::string name = coreName(binary.stem().text());
  const Path folder = binary.parent();
  std::vector<Path> folders{folder};
  for (const Path& base : {folder, folder.parent()}) {
    for (const char* usual : {"Source", "Sources", "Models", "Meshes", "FBX"}) folders.push_back(base / usual);
  }
  Path best;
  size_t longest = 0;
  for (const Path& candidate : folders) {
    for (const FolderEntry& entry : assets_.files().withExtension(candidate, ".fbx")) {
      const std::string stem = coreName(Path(entry.name).stem().text());
      if (!name.starts_with(stem) || stem.size() <= longest) continue;
      best = candidate / entry.name;
      longest = stem.size();
    }
  }
  Prefab prefab = opaquePrefab(binary.stem());
  const SharedBytes meta = longest > 0 ? assets_.metaOf(best) : nullptr;
  const ModelAsset* model = meta ? modelOf(guidOfMeta(*meta)) : nullptr;
  if (!model) return prefab;

  prefab.objects = model->prefab.objects;
  const auto node = std::find_if(prefab.objects.begin() + 1, prefab.objects.end(),
                                 [&](const GameObject& object) { return coreName(object.name) == name; });
  if (node != prefab.objects.end()) {
    prefab.objects[0].removed = true;
    prefab.root = static_cast<uint32_t>(node - prefab.objects.begin());
    node->parent = kNoIndex;
    node->position = glm::vec3(0);
  }
  assets_.report().warn("unity.guessed",
                        fmt::format("took {} to show {}{}, by its name", assets_.relative(binary),
                                    prefab.root ? "\"" + node->name + "\" of " : "", assets_.relative(best)));
  prefab.objects[prefab.root].name = binary.stem();
  return prefab;
}

}  // namespace smelt::unity
