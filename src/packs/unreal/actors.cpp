#include "packs/unreal/actors.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/limits.h"

namespace smelt::unreal {
namespace {

constexpr size_t kMaxBaseClasses = 32;

// What every level has, or what only serves the editor and its builds. None of it is a loss.
constexpr std::string_view kBookkeeping[] = {
    "AbstractNavData",           "Brush",           "GroupActor",         "InstancedFoliageActor",
    "LandscapeGizmoActiveActor", "LevelBounds",     "LODActor",           "Object",
    "LightmassImportanceVolume", "WorldDataLayers", "WorldPartitionHLOD", "WorldSettings",
    "WorldPartitionMiniMap"};

// Components that are seen or heard, and that a model has no place for.
constexpr std::string_view kLostComponents[] = {
    "AudioComponent",     "DecalComponent",        "NiagaraComponent",    "ParticleSystemComponent",
    "RectLightComponent", "SkeletalMeshComponent", "SplineMeshComponent", "TextRenderComponent"};

bool isOneOf(std::span<const std::string_view> names, std::string_view name) { return std::ranges::count(names, name); }

bool isLight(std::string_view type) {
  return type == "DirectionalLightComponent" || type == "PointLightComponent" || type == "SpotLightComponent";
}

bool isMesh(std::string_view type) { return type.ends_with("StaticMeshComponent"); }

// The editor aims these lamps downward unless the level says otherwise.
glm::dvec3 defaultRotatorOf(std::string_view actorClass) {
  return {actorClass == "DirectionalLight" ? -46 : actorClass == "SpotLight" ? -90 : 0, 0, 0};
}

std::vector<MaterialSlot> overridesOf(const Layers& component) {
  const char* name = component.with("OverrideMaterials").has("OverrideMaterials") ? "OverrideMaterials" : "Materials";
  const Package& package = component.with(name).package();
  std::vector<MaterialSlot> slots;
  for (auto [left, in] = component.with(name).items(name); left > 0; --left) {
    MaterialSlot& slot = slots.emplace_back();
    auto material = in.read<ObjectRef>();
    // A construction script makes instances that live in the level.
    while (package.exportAt(material) && slot.instances.size() < kMaxBaseClasses) {
      const Properties instance = readObject(package, *package.exportAt(material)).properties;
      slot.instances.push_back(readInstance(instance));
      material = instance.value<ObjectRef>("Parent");
    }
    slot.material = package.packageOf(material);
  }
  return slots;
}

std::string profileOf(const Layers& component) {
  if (component.with("BodyInstance", "CollisionEnabled").word("CollisionEnabled") == "NoCollision")
    return "NoCollision";
  return component.with("BodyInstance", "CollisionProfileName").word("CollisionProfileName");
}

class ActorReader {
 public:
  ActorReader(Templates& templates, std::vector<Sublevel>& sublevels) : templates_(templates), sublevels_(sublevels) {}

  void index(const PackageFile& file) {
    const Package& package = file.package;
    const auto isActor = [&](const Export& object) {
      const Export* outer = package.exportAt(object.outer);
      return outer ? outer->className == "Level" : object.outer < 0;
    };
    std::map<const Export*, size_t> places;
    for (const Export& object : package.exports) {
      if (!isActor(object)) continue;
      places[&object] = actors_.size();
      actors_.push_back({&file, &object});
    }
    for (const Export& object : package.exports) {
      const auto owner = places.find(package.exportAt(object.outer));
      if (owner == places.end()) continue;
      actors_[owner->second].members.push_back(&object);
      components_.try_emplace({owner->first->name, object.name}, Component{&file, owner->first, &object});
    }
    if (const Export* level = package.exportOfClass("Level")) {
      if (readObject(package, *level).properties.items("ModelComponents").count) ++level_.leftOut["BSP geometry"];
    }
  }

  Level read(Report& report) {
    for (const Placed& actor : actors_) {
      if (isOneOf(kBookkeeping, actor.object->className) && actor.object->className != "InstancedFoliageActor")
        continue;
      try {
        readActor(actor);
      } catch (const Error& error) {
        checkPlacements(instances_);
        report.warn(error.code(), fmt::format("left out the actor {}: {}", actor.object->name, error.message().text));
      }
    }
    return std::move(level_);
  }

 private:
  struct Placed {
    const PackageFile* file;
    const Export* object;
    std::vector<const Export*> members = {};
  };

  struct Component {
    const PackageFile* file;
    const Export* actor;
    const Export* object;
    std::optional<Placement> world = {};
    bool hangsOnSocket = false;
  };

  // An actor in a file of its own names those of other files as imports.
  Component* find(const Package& package, ObjectRef ref) {
    std::pair<std::string, std::string> key;
    if (const Export* object = package.exportAt(ref); object && package.exportAt(object->outer))
      key = {package.exportAt(object->outer)->name, object->name};
    if (const Import* import = package.importAt(ref); import && package.importAt(import->outer))
      key = {package.importAt(import->outer)->name, import->name};
    const auto found = components_.find(key);
    return found == components_.end() ? nullptr : &found->second;
  }

  const Placement& worldOf(Component& component, size_t depth = 0) {
    if (component.world) return *component.world;
    if (depth > limits::kNesting) throw damaged("it is attached to itself, or far too deeply");
    const Layers layers = templates_.layersOf(*component.file, *component.actor, *component.object);
    const bool isLamp = isLight(component.object->className);
    const Placement local =
        placementOf(layers.triple("RelativeLocation"),
                    layers.triple("RelativeRotation", defaultRotatorOf(isLamp ? component.actor->className : "")),
                    layers.triple("RelativeScale3D", glm::dvec3(1)));
    Component* parent = find(component.file->package, layers.objects[0].properties.value<ObjectRef>("AttachParent"));
    if (!parent) return component.world.emplace(local);
    Placement world = worldOf(*parent, depth + 1) * local;
    if (layers.flag("bAbsoluteLocation")) world.translation = local.translation;
    if (layers.flag("bAbsoluteRotation")) world.rotation = local.rotation;
    if (layers.flag("bAbsoluteScale")) world.scale = local.scale;
    component.hangsOnSocket = parent->hangsOnSocket || layers.word("AttachSocketName", "None") != "None";
    return component.world.emplace(world);
  }

  std::optional<LevelPart> readPart(Component& component) {
    const std::string& type = component.object->className;
    const std::string& actorClass = component.actor->className;
    const Layers layers = templates_.layersOf(*component.file, *component.actor, *component.object);
    if (layers.flag("bIsEditorOnly")) return std::nullopt;
    LevelPart part{component.object->name, worldOf(component)};
    if (component.hangsOnSocket) {
      ++level_.leftOut["what hangs on a socket"];
      return std::nullopt;
    }
    part.isHidden = !layers.flag("bVisible", true) || layers.flag("bHiddenInGame");
    // The engine's own actors are fixed unless they say otherwise, and a Blueprint's components are not.
    part.moves =
        layers.word("Mobility", actorClass.ends_with("_C") || actorClass == "Actor" ? "Movable" : "") == "Movable";
    if (isLight(type)) {
      if (layers.flag("bAffectsWorld", true)) part.light = readLight(layers, type);
      return part.light ? std::optional(part) : std::nullopt;
    }
    part.collisionProfile = profileOf(layers);
    part.copies = {part.world};
    if (!isMesh(type)) {
      part.volume = readCollision(layers.with("BrushBodySetup"), "BrushBodySetup");
      return part;
    }
    const Properties& holder = layers.with("StaticMesh");
    const auto mesh = holder.value<ObjectRef>("StaticMesh");
    if (mesh > 0) ++level_.leftOut["meshes that are saved inside the level"];
    part.mesh = holder.package().packageOf(mesh);
    if (part.mesh.empty()) return std::nullopt;
    part.materials = overridesOf(layers);
    if (type.ends_with("InstancedStaticMeshComponent")) {
      part.copies = readInstances(layers);
      checkPlacements(instances_ += part.copies.size());
      for (Placement& copy : part.copies) copy = part.world * copy;
    }
    return part;
  }

  void readActor(const Placed& placed) {
    const Package& package = placed.file->package;
    const std::string& type = placed.object->className;
    if (placed.members.empty() && !type.ends_with("_C")) return;
    const Layers layers = templates_.layersOf(*placed.file, *placed.object, *placed.object);
    const Properties& own = layers.objects[0].properties;
    Component* root = find(package, own.value<ObjectRef>("RootComponent"));
    if (!root && !own.has("ActorLabel")) return;  // no actor, but a part of the level itself
    Actor actor{placed.object->name, own.word("FolderPath"), root ? worldOf(*root) : Placement(),
                layers.flag("bIsEditorOnlyActor")};
    if (std::optional<Archive> label = own.open("ActorLabel")) actor.name = label->string();
    if (actor.folder == "None") actor.folder.clear();

    std::optional<Archive> shown = type == "LevelInstance" ? own.open("WorldAsset") : std::nullopt;
    if (shown) return sublevels_.push_back({shown->softPackage(), actor.world, Path(actor.folder) / actor.name});
    std::set<std::string> lost;
    for (const Export* member : placed.members) {
      if (isOneOf(kLostComponents, member->className)) lost.insert(member->className);
      const bool blocks = type == "BlockingVolume" && member->className == "BrushComponent";
      if (!isMesh(member->className) && !isLight(member->className) && !blocks) continue;
      std::optional<LevelPart> part = readPart(components_.at({placed.object->name, member->name}));
      if (!part) continue;
      part->isHidden |= layers.flag("bHidden") && !part->light;
      if (!layers.flag("bActorEnableCollision", true)) part->collisionProfile = "NoCollision";
      actor.parts.push_back(std::move(*part));
    }

    if (type.ends_with("_C")) {
      ++level_.leftOut[fmt::format("{} Blueprint {}", actor.parts.empty() ? "the" : "the behaviour of the",
                                   type.substr(0, type.size() - 2))];
    } else if (actor.parts.empty() && !isOneOf(kBookkeeping, type) && type != "StaticMeshActor") {
      ++level_.leftOut[type];
    }
    if (actor.parts.empty()) return;
    for (const std::string& kind : lost) ++level_.leftOut[kind];
    level_.actors.push_back(std::move(actor));
  }

  Templates& templates_;
  std::vector<Sublevel>& sublevels_;
  std::vector<Placed> actors_;
  std::map<std::pair<std::string, std::string>, Component> components_;  // by the actor's name and their own
  Level level_;
  size_t instances_ = 0;
};

}  // namespace

void checkPlacements(size_t count) {
  if (count > kMaxPlacements)
    throw Error("unreal.too-large",
                fmt::format("places more than {} meshes and lights, which is the limit", kMaxPlacements));
}

const PackageFile* Templates::open(const std::string& path, const PackageFile& from) {
  if (path.empty() || path.starts_with("/Script/")) return nullptr;
  const auto [entry, isNew] = blueprints_.try_emplace(path);
  try {
    if (isNew) entry->second = content_.open(path, from);
    if (isNew && !entry->second && !isEnginePath(path)) throw Error("unreal.missing-blueprint", "was not found");
  } catch (const Error& error) {
    report_.warn(error.code(),
                 fmt::format("left out what the Blueprint {} gives its actors: {}", path, error.message().text));
  }
  return entry->second ? &*entry->second : nullptr;
}

// A class keeps the components that were added in the editor as objects of its own, and those of its native base as
// members of its default object.
Layers Templates::layersOf(const PackageFile& file, const Export& actor, const Export& object) {
  Layers layers{{readObject(file.package, object)}};
  const PackageFile* blueprint = open(file.package.packageOf(actor.type), file);
  for (size_t depth = 0; blueprint && depth < kMaxBaseClasses; ++depth) {
    const Package& package = blueprint->package;
    const auto isDefault = [](const Export* each) {
      return each && each->outer == 0 && each->name.starts_with("Default__");
    };
    const auto found = std::ranges::find_if(package.exports, [&](const Export& each) {
      if (&object == &actor) return isDefault(&each);
      return each.name == object.name
                 ? isDefault(package.exportAt(each.outer))
                 : each.name.starts_with(object.name) && each.name.substr(object.name.size()) == "_GEN_VARIABLE";
    });
    if (found != package.exports.end()) layers.objects.push_back(readObject(package, *found));
    const Export* type = package.exportOfClass("BlueprintGeneratedClass");
    blueprint = type ? open(package.packageOf(type->baseClass), *blueprint) : nullptr;
  }
  return layers;
}

Level readActors(const std::deque<PackageFile>& files, Templates& templates, std::vector<Sublevel>& sublevels,
                 Report& report) {
  ActorReader reader(templates, sublevels);
  for (const PackageFile& file : files) reader.index(file);
  return reader.read(report);
}

}  // namespace smelt::unreal
