#include "model/references.h"

#include <array>

#include <fmt/core.h>

namespace smelt {
namespace {

// One walk serves readers and writers. A reader must not give a shared list items of its own: the model may be const.
template <bool Writes, class T>
std::vector<T>& itemsOf(SharedArray<T>& list) {
  return Writes ? list.edit() : const_cast<std::vector<T>&>(list.view());
}

// Hands each Element to `onElement(owner, element)` and each typed index to `onIndex(owner, kind, index)`.
template <bool Writes, class OnElement, class OnIndex>
struct Walker {
  OnElement onElement;
  OnIndex onIndex;
  Entry owner = {};

  template <class T>
  void id(Id<T>& held) {
    if (held) onIndex(owner, kindOf<T>(), held.index);
  }
  template <class T>
  void ids(std::vector<Id<T>>& list) {
    for (Id<T>& held : list) id(held);
  }

  void walk(Node& node) {
    ids(node.children);
    id(node.mesh);
    id(node.skin);
    id(node.camera);
    id(node.light);
  }
  void walk(Mesh& mesh) {
    for (Primitive& primitive : mesh.primitives) {
      onElement(owner, primitive);
      id(primitive.material);
      for (VariantMaterial& choice : primitive.variantMaterials) {
        onElement(owner, choice);
        id(choice.material);
        ids(choice.variants);
      }
    }
  }
  void walk(Material& material) {
    forEachSlot(material, [&](std::string_view, TextureSlot& slot) {
      onElement(owner, slot);
      id(slot.texture);
    });
  }
  void walk(Texture& texture) {
    onElement(owner, texture.sampler);
    id(texture.image);
  }
  void walk(Skin& skin) {
    ids(skin.joints);
    id(skin.skeleton);
  }
  void walk(Clip& clip) {
    for (Track& track : itemsOf<Writes>(clip.tracks)) {
      onElement(owner, track);
      onElement(owner, track.target);
      id(track.node);
    }
  }
  void walk(Scene& scene) { ids(scene.roots); }
  void walk(Morph& morph) {
    for (Morph::Target& target : morph.targets) id(target.mesh);
    for (Morph::BoneOffset& bone : morph.bones) id(bone.node);
    for (Morph::MaterialOffset& offset : morph.materials) id(offset.material);
    for (MaterialFrame& frame : morph.frames) id(frame.material);
    for (Morph::Member& member : morph.members) id(member.morph);
    for (Morph::Impulse& impulse : morph.impulses) id(impulse.body);
  }
  void walk(Constraint& constraint) {
    id(constraint.node);
    id(constraint.source);
  }
  void walk(IkChain& chain) {
    id(chain.controller);
    id(chain.effector);
    for (IkLink& link : chain.links) id(link.node);
  }
  void walk(Closure& closure) {
    id(closure.first);
    id(closure.second);
  }
  void walk(Anchor& anchor) { id(anchor.node); }
  void walk(RigidBody& body) { id(body.node); }
  void walk(PhysicsJoint& joint) {
    id(joint.first);
    id(joint.second);
  }
  void walk(Element&) {}

  void walk(Model& model) {
    onElement(owner, model);
    onElement(owner, model.asset);
    id(model.defaultScene);
    forEachTable([&](Kind kind, auto table) {
      for (uint32_t i = 0; i < (model.*table).size(); ++i) {
        owner = {kind, i};
        onElement(owner, (model.*table)[i]);
        walk((model.*table)[i]);
      }
    });
  }
};

template <bool Writes, class OnElement, class OnIndex>
void walk(Model& model, OnElement onElement, OnIndex onIndex) {
  Walker<Writes, OnElement, OnIndex>{onElement, onIndex}.walk(model);
}

// `visit(owner, kind, index, inExtension)`, for typed indices and extensions' links alike.
template <bool Writes, class Visit>
void walkIndices(Model& model, Visit visit) {
  const auto links = [&](Entry owner, Element& element) {
    for (Extension& extension : itemsOf<Writes>(element.extensions)) {
      for (Link& link : extension.links) {
        if (link.index != kNoIndex) visit(owner, link.kind, link.index, true);
      }
    }
  };
  walk<Writes>(model, links, [&](Entry owner, Kind kind, uint32_t& index) { visit(owner, kind, index, false); });
}

}  // namespace

std::string_view nameOf(Kind kind) {
  static constexpr std::array<std::string_view, kKindCount> kNames{
      "node",  "mesh",    "material", "texture",    "image",    "skin",    "camera", "light",      "clip",
      "scene", "variant", "morph",    "constraint", "IK chain", "closure", "anchor", "rigid body", "physics joint"};
  return kNames[static_cast<size_t>(kind)];
}

size_t tableSize(const Model& model, Kind kind) {
  size_t size = 0;
  forEachTable([&](Kind each, auto table) { size += each == kind ? (model.*table).size() : 0; });
  return size;
}

std::string describe(const Model& model, Entry entry) {
  if (entry.index == kNoIndex) return "the model";
  std::string name;
  forEachTable([&](Kind kind, auto table) {
    if (kind == entry.kind) name = (model.*table)[entry.index].name;
  });
  return name.empty() ? fmt::format("{} {}", nameOf(entry.kind), entry.index)
                      : fmt::format("{} \"{}\"", nameOf(entry.kind), name);
}

void forEachReference(const Model& model, const std::function<void(const Reference&)>& visit) {
  walkIndices<false>(const_cast<Model&>(model), [&](Entry owner, Kind kind, uint32_t index, bool inExtension) {
    visit({owner, {kind, index}, inExtension});
  });
}

void changeReferences(Model& model, const std::function<uint32_t(Entry)>& change) {
  walkIndices<true>(model, [&](Entry, Kind kind, uint32_t& index, bool) { index = change({kind, index}); });
}

void forEachElement(Model& model, const std::function<void(Element&)>& visit) {
  walk<true>(model, [&](Entry, Element& element) { visit(element); }, [](Entry, Kind, uint32_t) {});
}

void forEachElement(const Model& model, const std::function<void(const Element&)>& visit) {
  walk<false>(
      const_cast<Model&>(model), [&](Entry, Element& element) { visit(element); }, [](Entry, Kind, uint32_t) {});
}

}  // namespace smelt
