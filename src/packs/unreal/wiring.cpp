#include "packs/unreal/wiring.h"

#include <algorithm>
#include <bit>
#include <set>

#include "core/text.h"
#include "packs/unreal/content.h"

namespace smelt::unreal {
namespace {

struct Vocabulary {
  Input input;
  std::string_view parameters;  // each between spaces, as are the others
  std::string_view parts;       // of a longer parameter's name
  std::string_view suffixes;    // of a texture's name
};

constexpr Vocabulary kVocabularies[] = {
    {Input::BaseColor, " basecolor basecolour base albedo diffuse diffusecolor color colour  ",
     " basecolor albedo diffuse ", " d bc c col color basecolor albedo diffuse "},
    {Input::Normal, " normal normals nrm ", " normal ", " n nrm normal "},
    {Input::Occlusion, " ao occlusion ambientocclusion ", " ", " ao occlusion "},
    {Input::Roughness, " roughness rough ", " ", " roughness rough "},
    {Input::Metallic, " metallic metalness metal ", " ", " metallic metalness "},
};
// A parameter with one of these in its name is some layer of the surface, and not the surface.
constexpr std::string_view kLayerWords = " bent bnormal detail macro micro mask noise coat logo decal dirt emiss ";

bool isAmong(const std::string& word, std::string_view words) { return words.find(' ' + word + ' ') != words.npos; }

bool containsAny(const std::string& name, std::string_view words) {
  for (size_t from = 1, to = 0; (to = words.find(' ', from)) != words.npos; from = to + 1) {
    if (name.find(words.substr(from, to - from)) != name.npos) return true;
  }
  return false;
}

// "basecolor" for "Base Color_Map".
std::string keyOf(std::string_view parameter) {
  std::string key = toLower(parameter);
  std::erase_if(key, [](unsigned char c) { return c < 128 && !std::isalnum(c); });
  for (const std::string_view filler : {"texture", "map", "tex"}) {
    if (key.ends_with(filler)) key.resize(key.size() - filler.size());
  }
  return key;
}

// The channel that a name such as "orm" or "rma" gives an input.
std::optional<int> packedChannel(std::string name, Input input) {
  if (name == "occlusionroughnessmetallic" || name == "aorm") name = "orm";
  if (name == "metallicroughness") name = "-rm";
  std::ranges::replace(name, 'a', 'o');
  if (name != "-rm" && !std::ranges::is_permutation(name, std::string_view("orm"))) return std::nullopt;
  const size_t at = name.find(input == Input::Occlusion   ? 'o'
                              : input == Input::Roughness ? 'r'
                              : input == Input::Metallic  ? 'm'
                                                          : ' ');
  return at == name.npos ? std::nullopt : std::optional<int>(at);
}

// How surely the texture is the input's map: 0 for not at all.
std::pair<int, std::optional<int>> fitOf(const Term& texture, const Vocabulary& words) {
  const std::string key = keyOf(texture.parameter);
  const std::string name = toLower(assetNameOf(texture.texture));
  const std::string suffix = name.substr(name.rfind('_') + 1);
  if (const auto channel = packedChannel(key, words.input)) return {4, channel};
  if (!texture.parameter.empty() && isAmong(key, words.parameters)) return {key.empty() ? 1 : 4, {}};
  if (const auto channel = packedChannel(suffix, words.input)) return {2, channel};
  if (containsAny(key, kLayerWords)) return {};
  return {containsAny(key, words.parts) ? 3 : isAmong(suffix, words.suffixes) ? 2 : 0, {}};
}

std::optional<float> plainValueOf(const Term& texture) {
  if (!isEnginePath(texture.texture)) return std::nullopt;
  const std::string name = assetNameOf(texture.texture);
  return name == "WhiteSquareTexture" ? std::optional(1.0f) : name == "Black" ? std::optional(0.0f) : std::nullopt;
}

// A baked image repeats as the surface's main texture does. That is the one with the name for it, or else the one whose
// tiling is nearest to 1.
Term frameAmong(std::span<const Term> textures) {
  return *std::ranges::max_element(textures, {}, [](const Term& texture) {
    const float area = std::abs(texture.tiling.x * texture.tiling.y);
    return std::pair(fitOf(texture, kVocabularies[0]).first, area > 1 ? 1 / area : area);
  });
}

// Most graphs take single channels of them, as masks for wind or layers, which would tint the mesh in glTF.
bool showsVertexColors(const MaterialAsset& master) {
  const Input color = master.unlit.value_or(false) ? Input::Emissive : Input::BaseColor;
  std::vector<bool> seen(master.graph.nodes.size());
  for (std::vector waiting{master.inputs[static_cast<size_t>(color)].value_or(Graph::Link())}; !waiting.empty();) {
    const Graph::Link link = waiting.back();
    waiting.pop_back();
    if (link.node < 0 || std::has_single_bit(link.mask) || seen[link.node]) continue;
    seen[link.node] = true;
    const Graph::Node& node = master.graph.nodes[link.node];
    if (node.term.kind == Term::Kind::VertexColor) return true;
    waiting.insert(waiting.end(), node.inputs.begin(), node.inputs.begin() + 2);  // a third one is a mask or a bound
  }
  return false;
}

class Wirer {
 public:
  explicit Wirer(std::span<const MaterialAsset> chain) : master_(chain.back()) {
    std::set<std::string> seen;
    for (const MaterialAsset& material : chain) {
      for (const Term& term : material.values) {
        if (seen.insert(idOf(term)).second) values_.push_back(term);
      }
      if (&material == &master_ && material.parent.empty()) break;
      chosen_ = values_.size();
    }
  }

  // Empty unless the graph is known, and does no more than can be baked.
  std::optional<Feed> follow(Input input, const TextureFacts& facts) {
    const std::optional<Graph::Link>& output = master_.inputs[static_cast<size_t>(input)];
    if (!output) return std::nullopt;
    if (output->node < 0) return Feed();
    std::set<std::string> read;
    std::optional<Formula> formula = formulaOf(master_.graph, *output, [&](Term& term) {
      if (const auto set = std::ranges::find(values_, idOf(term), idOf); set != values_.end()) {
        term.value = set->value;
        term.texture = set->texture;
      }
      read.insert(idOf(term));
      // An instance leaves the engine's plain textures in the slots that it does not use.
      if (const std::optional<float> plain = plainValueOf(term))
        term = {Term::Kind::Vector, "", {glm::vec3(*plain), 1}};
    });
    if (!formula) return std::nullopt;
    const std::vector<Term> textures = formula->textures();
    Feed feed;
    if (const auto product = productOf(*formula);
        product && textures.size() <= 1 && std::ranges::count(*product, Term::Kind::Texture, &Term::kind) <= 1) {
      for (const Term& term : *product) {
        feed.factor =
            feed.factor.value_or(glm::vec4(1)) * (term.channel ? glm::vec4(term.value[*term.channel]) : term.value);
        if (term.kind == Term::Kind::Texture && !term.texture.empty()) feed.map = term;
      }
    } else if (input == Input::Normal || formula->hasOddCoordinates || formula->usesVertexColors() ||
               !std::ranges::all_of(textures, facts.exists, &Term::texture)) {
      return std::nullopt;
    } else if (textures.empty()) {
      feed.factor = evaluate(*formula);
    } else {
      feed = {glm::vec4(1), frameAmong(textures), std::move(formula)};
    }
    used_.merge(read);
    return feed;
  }

  std::optional<Term> mapByName(const Vocabulary& words) {
    std::optional<Term> best;
    int bestFit = 0;
    for (const Term& term : values_) {
      if (!isOwnTexture(term)) continue;
      const auto [fit, channel] = fitOf(term, words);
      if (fit <= bestFit) continue;
      bestFit = fit;
      best = term;
      best->channel = channel;
    }
    if (best) used_.insert(idOf(*best));
    return best;
  }

  std::optional<Term> mapBySetting(const std::function<bool(const std::string&)>& isNormalMap) {
    for (const Term& term : values_) {
      if (!isOwnTexture(term) || used_.contains(idOf(term)) || containsAny(keyOf(term.parameter), kLayerWords))
        continue;
      if (!isNormalMap(term.texture)) continue;
      used_.insert(idOf(term));
      return term;
    }
    return std::nullopt;
  }

  std::optional<glm::vec4> valueByName(Term::Kind kind, std::string_view names) {
    const auto found = std::ranges::find_if(
        values_, [&](const Term& term) { return term.kind == kind && isAmong(keyOf(term.parameter), names); });
    if (found == values_.end()) return std::nullopt;
    used_.insert(idOf(*found));
    return found->value;
  }

  // A master's many defaults are no loss, but what an instance sets was meant.
  void listUnused(Wiring& wiring) const {
    for (size_t i = 0; i < values_.size(); ++i) {
      const Term& term = values_[i];
      if (used_.contains(idOf(term))) continue;
      if (isOwnTexture(term)) wiring.unusedTextures.push_back(assetNameOf(term.texture));
      if (term.kind != Term::Kind::Texture && term.kind != Term::Kind::Switch && (i < chosen_ || chosen_ == 0))
        wiring.unusedParameters.push_back(term.parameter);
    }
  }

 private:
  static std::string idOf(const Term& term) {
    return static_cast<char>('a' + static_cast<int>(term.kind)) +
           (term.parameter.empty() ? term.texture : toLower(term.parameter));
  }

  static bool isOwnTexture(const Term& term) { return !term.texture.empty() && !isEnginePath(term.texture); }

  const MaterialAsset& master_;
  std::vector<Term> values_;  // the nearest for each parameter
  size_t chosen_ = 0;         // how many of them instances set
  std::set<std::string> used_;
};

// The parents that Unreal gives imported glTF materials are the engine's, and their names say all that they do.
void applyGltfParent(const std::string& parent, Wirer& wirer, Wiring& wiring) {
  const auto has = [&](std::string_view part) { return parent.find(part) != parent.npos; };
  wiring.blendMode = has("_Mask") ? "BLEND_Masked" : has("_Blend") ? "BLEND_Translucent" : "BLEND_Opaque";
  wiring.twoSided = parent.ends_with("_DS");
  wiring.unlit = has("Unlit");
  wiring.cutoff = wirer.valueByName(Term::Kind::Scalar, " alphacutoff ").value_or(glm::vec4(0.5)).x;
  const auto factor = [&](Term::Kind kind, std::string_view name) {
    return wirer.valueByName(kind, name).value_or(glm::vec4(1));
  };
  wiring[Input::BaseColor].factor = factor(Term::Kind::Vector, " basecolorfactor ");
  wiring[Input::Opacity].factor = glm::vec4(wiring[Input::BaseColor].factor->a);
  wiring[Input::Metallic].factor = factor(Term::Kind::Scalar, " metallicfactor ");
  wiring[Input::Roughness].factor = factor(Term::Kind::Scalar, " roughnessfactor ");
}

}  // namespace

Wiring wire(std::span<const MaterialAsset> chain, const TextureFacts& facts) {
  Wirer wirer(chain);
  Wiring wiring;
  std::array<bool, kInputs> known{};
  for (size_t i = 0; i < kInputs; ++i) {
    const auto input = static_cast<Input>(i);
    const std::optional<Feed> feed = wirer.follow(input, facts);
    wiring[input] = feed.value_or(Feed());
    known[i] = feed.has_value();
  }
  const auto isKnown = [&](Input input) { return known[static_cast<size_t>(input)]; };
  wiring.ignoresVertexColors = chain.back().parent.empty() && !showsVertexColors(chain.back());

  for (const Vocabulary& words : kVocabularies) {
    if (!isKnown(words.input)) wiring[words.input].map = wirer.mapByName(words);
  }
  if (!isKnown(Input::Normal) && !wiring[Input::Normal].map)
    wiring[Input::Normal].map = wirer.mapBySetting(facts.isNormalMap);
  if (chain.back().parent.find("/gltf/MaterialInstances/") != std::string::npos) {
    applyGltfParent(assetNameOf(chain.back().parent), wirer, wiring);
  } else if (Feed& color = wiring[Input::BaseColor]; !isKnown(Input::BaseColor) && !color.map) {
    color.factor = wirer.valueByName(Term::Kind::Vector, " basecolor basecolour albedo diffusecolor color colour ");
  }
  // The alpha of the base colour is where opacity usually is.
  for (const Input input : {Input::Opacity, Input::OpacityMask}) {
    if (isKnown(input) || !wiring[Input::BaseColor].map) continue;
    wiring[input].map = wiring[Input::BaseColor].map;
    wiring[input].map->channel = 3;
  }

  for (auto material = chain.rbegin(); material != chain.rend(); ++material) {
    wiring.blendMode = material->blendMode.value_or(wiring.blendMode);
    wiring.twoSided = material->twoSided.value_or(wiring.twoSided);
    wiring.unlit = material->unlit.value_or(wiring.unlit);
    wiring.cutoff = material->cutoff.value_or(wiring.cutoff);
  }
  wirer.listUnused(wiring);
  return wiring;
}

}  // namespace smelt::unreal
