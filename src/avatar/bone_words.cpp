// Reads what a bone's name says. There is no table for each tool: Mixamo, Unreal, Rigify, Biped, Character Creator,
// VRoid, DAZ, HumanIK and hand-made rigs all draw on one small English vocabulary, and differ in how they join its
// words. So a name is cut into words, words that are written together ("lupleg") are cut again, and the words that
// nearly every bone starts with, such as the character's name, are dropped. MMD's Japanese is translated first. The
// vocabulary also has the usual misspellings, and the commonest words of a few other languages.
#include "avatar/bone_words.h"

#include <map>
#include <set>

#include "core/text.h"
#include "model/bone_names.h"

namespace smelt::rig {
namespace {

using Words = std::vector<std::string>;

// No bone's name is longer, and cutting a word takes time that grows with its square.
constexpr size_t kLongestName = 128;
// Of the bones: a first word that this many share is a prefix.
constexpr double kPrefixShare = 0.6;
// Of the bones: if this many end in a number that no other has, it is only a count.
constexpr double kSerialShare = 0.85;

enum class Modifier : uint8_t { None, Left, Right, Upper, Top, Lower, Fore, Deform, Metacarpal, Filler };

struct Meaning {
  Part part = Part::None;
  BoneKind kind = BoneKind::Plain;
  Modifier modifier = Modifier::None;
};

template <class Add>
void addMisspellings(const Add& add) {
  add({Part::Hips}, {"pelvic"});
  add({Part::Spine}, {"spline"});
  add({Part::Collar}, {"clavical", "clavicule", "clavicula"});
  add({Part::Shoulder}, {"should", "shoulders"});
  add({Part::LowerArm}, {"forarm", "ellbow"});
  add({Part::Hand}, {"hnd"});
  add({Part::UpperLeg}, {"thight", "tight", "thighs"});
  add({Part::LowerLeg}, {"calve", "calves", "shank"});
  add({Part::Foot}, {"ancle"});
  add({Part::Index}, {"point"});
  add({Part::Little}, {"pink", "pinkey"});
}

// Spanish, Portuguese, French and German, without their accents.
template <class Add>
void addOtherLanguages(const Add& add) {
  add({Part::Hip}, {"cadera", "quadril", "hanche", "bassin", "huefte", "becken"});
  add({Part::Spine}, {"columna", "espalda", "pecho", "coluna", "peito", "colonne", "torse", "ruecken", "brust"});
  add({Part::Neck}, {"cuello", "pescoco", "cou", "hals"});
  add({Part::Head}, {"cabeza", "cabeca", "tete", "kopf"});
  add({Part::Shoulder}, {"hombro", "ombro", "epaule", "schulter"});
  add({Part::UpperArm}, {"oberarm"});
  add({Part::Arm}, {"brazo", "braco", "bras"});
  add({Part::LowerArm}, {"codo", "cotovelo", "coude", "unterarm", "ellbogen"});
  add({Part::Hand}, {"mano", "muneca", "mao", "poignet"});
  add({Part::UpperLeg}, {"muslo", "coxa", "cuisse", "oberschenkel"});
  add({Part::Leg}, {"pierna", "perna", "jambe", "bein"});
  add({Part::LowerLeg}, {"rodilla", "pantorrilla", "joelho", "canela", "genou", "mollet", "unterschenkel", "knie"});
  add({Part::Foot}, {"pie", "tobillo", "pied", "cheville", "fuss"});
  add({.modifier = Modifier::Fore}, {"ante", "avant"});
  add({.modifier = Modifier::Left},
      {"izq", "izquierda", "izquierdo", "esq", "esquerda", "esquerdo", "gauche", "links"});
  add({.modifier = Modifier::Right}, {"der", "derecha", "derecho", "direita", "direito", "droit", "droite", "rechts"});
}

const std::map<std::string_view, Meaning>& vocabulary() {
  static const std::map<std::string_view, Meaning> all = [] {
    std::map<std::string_view, Meaning> words;
    const auto add = [&](Meaning meaning, std::initializer_list<std::string_view> list) {
      for (const std::string_view word : list) words[word] = meaning;
    };
    add({Part::Hips}, {"hips", "pelvis"});
    add({Part::Hip}, {"hip"});
    add({Part::Spine}, {"spine", "chest", "torso", "abdomen", "waist", "ribs", "ribcage", "thorax", "tummy", "belly",
                        "stomach", "back", "body", "trunk"});
    add({Part::Neck}, {"neck"});
    add({Part::Head}, {"head", "skull"});
    add({Part::Jaw}, {"jaw"});
    add({Part::Eye}, {"eye", "eyeball"});
    add({Part::Collar}, {"clavicle", "clav", "collar", "collarbone", "scapula"});
    add({Part::Shoulder}, {"shoulder", "shldr"});
    add({Part::UpperArm}, {"humerus", "bicep", "biceps"});
    add({Part::Arm}, {"arm"});
    add({Part::LowerArm}, {"elbow", "radius", "ulna"});
    add({Part::Hand}, {"hand", "wrist"});
    add({Part::Palm}, {"palm"});
    add({Part::UpperLeg}, {"thigh", "femur"});
    add({Part::Leg}, {"leg"});
    add({Part::LowerLeg}, {"shin", "calf", "knee", "tibia"});
    add({Part::Foot}, {"foot", "feet", "ankle"});
    add({Part::Toes}, {"toe", "toes", "ball"});
    add({Part::Thumb}, {"thumb"});
    add({Part::Index}, {"index", "pointer"});
    add({Part::Middle}, {"middle", "mid"});
    add({Part::Ring}, {"ring"});
    add({Part::Little}, {"little", "pinky", "pinkie", "small"});
    add({Part::Finger}, {"finger", "fingers", "digit"});
    addMisspellings(add);
    addOtherLanguages(add);
    add({.kind = BoneKind::Twist},
        {"twist", "roll", "share", "corrective", "helper", "bulge", "tweak", "fake", "scale"});
    add({.kind = BoneKind::Control}, {"ik", "fk", "ctrl", "ctl", "control", "pole", "target", "mch", "org", "vis",
                                      "parent", "master", "pivot", "effector", "goal", "hint", "platform"});
    add({.kind = BoneKind::Marker}, {"end", "tip", "nub", "leaf", "site"});
    add({.modifier = Modifier::Top}, {"top"});
    add({.kind = BoneKind::Foreign},
        {"front",      "hind",   "rear", "anterior", "posterior", "wing",   "tail",  "hair", "skirt",    "sleeve",
         "cloth",      "cape",   "coat", "pad",      "armor",     "armour", "guard", "slot", "socket",   "attach",
         "attachment", "weapon", "prop", "holder",   "brow",      "lid",    "lash",  "heel", "collider", "band"});
    add({.modifier = Modifier::Left}, {"left", "l", "lf", "lft"});
    add({.modifier = Modifier::Right}, {"right", "r", "rt", "rgt"});
    add({.modifier = Modifier::Upper}, {"upper", "up", "upr"});
    add({.modifier = Modifier::Lower}, {"lower", "low", "lo", "lwr", "down", "bottom"});
    add({.modifier = Modifier::Fore}, {"fore"});
    add({.modifier = Modifier::Deform}, {"def", "deform"});
    add({.modifier = Modifier::Metacarpal}, {"metacarpal", "carpal", "meta", "in"});
    add({.modifier = Modifier::Filler}, {"joint", "jnt", "bone", "base", "bend", "proximal", "intermediate", "medial",
                                         "distal", "bind", "root", "skin"});
    return words;
  }();
  return all;
}

// Where one word holds another, the longer comes first. "FBXASC046" is how an FBX exporter writes a full stop.
constexpr std::pair<std::string_view, std::string_view> kTranslations[] = {{"FBXASC046", "."},
                                                                           {"FBXASC032", " "},
                                                                           {"FBXASC045", "-"},
                                                                           {"左", " left "},
                                                                           {"右", " right "},
                                                                           {"上半身", " spine "},
                                                                           {"下半身", " pelvis "},
                                                                           {"腰キャンセル", " helper "},
                                                                           {"腰", " hips "},
                                                                           {"手首", " wrist "},
                                                                           {"足首", " ankle "},
                                                                           {"首", " neck "},
                                                                           {"頭", " head "},
                                                                           {"あご", " jaw "},
                                                                           {"目", " eye "},
                                                                           {"肩", " collar "},
                                                                           {"腕", " humerus "},
                                                                           {"ひじ", " elbow "},
                                                                           {"肘", " elbow "},
                                                                           {"ひざ", " knee "},
                                                                           {"膝", " knee "},
                                                                           {"つま先", " toe "},
                                                                           {"足先", " toe "},
                                                                           {"足", " thigh "},
                                                                           {"親指", " thumb "},
                                                                           {"人差指", " index "},
                                                                           {"人指", " index "},
                                                                           {"中指", " middle "},
                                                                           {"薬指", " ring "},
                                                                           {"小指", " little "},
                                                                           {"捩", " twist "},
                                                                           {"ＩＫ", " ik "},
                                                                           {"親", " parent "},
                                                                           {"先", " tip "},
                                                                           {"袖", " sleeve "},
                                                                           {"髪", " hair "},
                                                                           {"０", "0"},
                                                                           {"１", "1"},
                                                                           {"２", "2"},
                                                                           {"３", "3"}};

std::string translated(std::string_view name) {
  // What is in brackets is the rigger's note, as in "Shin[IK:Leg]".
  if (const size_t note = name.find('['); note != name.npos && note > 0) name = name.substr(0, note);
  std::string text(bareName(name).substr(0, kLongestName));
  for (const auto& [from, to] : kTranslations) {
    for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) text.replace(at, from.size(), to);
  }
  return text;
}

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool isLower(char c) { return (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80; }

// "LHipJoint_01" is l, hip, joint and 01.
Words cutAtBreaks(const std::string& text) {
  Words words;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (!isDigit(c) && !isUpper(c) && !isLower(c)) continue;
    const char before = i > 0 ? text[i - 1] : ' ';
    const bool opensWord = isUpper(c) && i + 1 < text.size() && isLower(text[i + 1]);
    const bool goesOn = isDigit(c)   ? isDigit(before)
                        : isLower(c) ? isLower(before) || isUpper(before)
                                     : isUpper(before) && !opensWord;
    if (!goesOn) words.emplace_back();
    words.back() += isUpper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return words;
}

// The known words that `word` is made of, or none if any of it is unknown: "armature" holds no arm.
Words knownWordsIn(std::string_view word) {
  std::vector<Words> tails(word.size() + 1);
  for (size_t from = word.size(); from-- > 0;) {
    for (size_t to = word.size(); to > from && tails[from].empty(); --to) {
      const std::string_view piece = word.substr(from, to - from);
      const bool isInnerLetter = piece.size() == 1 && from > 0 && to < word.size();
      if (isInnerLetter || (to < word.size() && tails[to].empty()) || !vocabulary().contains(piece)) continue;
      tails[from] = {std::string(piece)};
      tails[from].insert(tails[from].end(), tails[to].begin(), tails[to].end());
    }
  }
  return tails[0];
}

// A limb's word that lacks one letter, or has two swapped, as in "anke" and "wirst". Any looser match would take a
// spike for a spine.
Words misspeltAs(std::string_view word) {
  for (const std::string meant :
       {"ankle", "clavicle", "elbow", "forearm", "index", "pelvis", "shoulder", "thigh", "thumb", "wrist"}) {
    for (size_t i = 1; i < meant.size(); ++i) {
      std::string swapped = meant;
      std::swap(swapped[i - 1], swapped[i]);
      if (word == swapped || word == std::string(meant).erase(i, 1)) return {meant};
    }
  }
  return {};
}

void dropSharedPrefix(ByNode<Words>& names, const std::vector<NodeId>& bones) {
  while (true) {
    std::map<std::string, size_t> uses;
    for (const NodeId id : bones) {
      if (names[id].size() > 1) ++uses[names[id][0]];
    }
    const auto most = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; });
    if (most == uses.end() || static_cast<double>(most->second) < kPrefixShare * static_cast<double>(bones.size()))
      return;
    const auto known = vocabulary().find(most->first);
    if (known != vocabulary().end() && known->second.modifier == Modifier::Deform) return;
    for (Words& name : names) {
      if (name.size() > 1 && name[0] == most->first) name.erase(name.begin());
    }
  }
}

// Sketchfab ends the name of each joint in a number of its own, which hides the endings that mean something.
void dropSerialNumbers(ByNode<Words>& names, const std::vector<NodeId>& bones) {
  std::set<std::string> serials;
  for (const NodeId id : bones) {
    if (names[id].size() > 1 && isDigit(names[id].back()[0])) serials.insert(names[id].back());
  }
  if (static_cast<double>(serials.size()) < kSerialShare * static_cast<double>(bones.size())) return;
  for (const NodeId id : bones) {
    if (names[id].size() > 1 && isDigit(names[id].back()[0])) names[id].pop_back();
  }
}

bool isDigitPart(Part part) { return part >= Part::Thumb && part <= Part::Finger; }

// What the words before or after a limb's word make of it.
void applyModifier(Modifier modifier, BoneWords& words) {
  if (modifier == Modifier::Top && (words.part == Part::Arm || words.part == Part::Leg)) modifier = Modifier::Upper;
  if (modifier == Modifier::Top && words.part != Part::Spine) words.kind = std::max(words.kind, BoneKind::Marker);
  if (words.part == Part::Arm && modifier == Modifier::Upper) words.part = Part::UpperArm;
  if (words.part == Part::Arm && (modifier == Modifier::Lower || modifier == Modifier::Fore))
    words.part = Part::LowerArm;
  if (words.part == Part::Leg && modifier == Modifier::Upper) words.part = Part::UpperLeg;
  if (words.part == Part::Leg && modifier == Modifier::Lower) words.part = Part::LowerLeg;
  if (words.part == Part::Jaw && modifier == Modifier::Upper) words.kind = BoneKind::Foreign;
  if (modifier != Modifier::Fore) return;
  if (words.part == Part::Leg || words.part == Part::Foot) words.kind = BoneKind::Foreign;
  if (words.part == Part::Finger) words.part = Part::Index;
  if (words.part == Part::None) words.part = Part::LowerArm;
}

// The last word is the most exact, as in "LeftHandIndex1", but for a few that only qualify another.
void addPart(Part part, BoneWords& words) {
  const Part before = words.part;
  const auto isLimb = [](Part each) { return each >= Part::Collar && each <= Part::Toes; };
  if ((part == Part::Spine && isLimb(before)) ||
      (before == Part::Spine && part >= Part::UpperLeg && part <= Part::Toes))
    words.kind = BoneKind::Foreign;  // "BackLeg"
  if ((isDigitPart(part) && (before == Part::Foot || before == Part::Toes)) ||
      (part == Part::Finger && before == Part::Leg)) {
    words.part = Part::Toes;
  } else if (isDigitPart(before) && part == Part::Hand) {
    words.isMetacarpal = true;  // "MiddleHand"
  } else if (before == Part::None || (part != Part::Finger && part != Part::Middle) || before == Part::Hand ||
             (before == Part::Finger && part == Part::Middle) || (before == Part::Arm && part == Part::Finger)) {
    words.part = part;
  }
}

BoneWords meaningOf(const Words& name) {
  BoneWords words;
  std::vector<Modifier> modifiers;
  for (const std::string& token : name) {
    if (isDigit(token[0])) {
      words.numbers.push_back(0);
      for (const char digit : token.substr(0, 6)) words.numbers.back() = 10 * words.numbers.back() + (digit - '0');
      continue;
    }
    Words known = knownWordsIn(token);
    if (known.empty()) known = misspeltAs(token);
    words.unknownWords += known.empty();
    for (const std::string& word : known) {
      const Meaning& meaning = vocabulary().at(word);
      if (meaning.part != Part::None) addPart(meaning.part, words);
      words.kind = std::max(words.kind, meaning.kind);
      if (meaning.modifier == Modifier::Left || meaning.modifier == Modifier::Right)
        words.side = static_cast<uint8_t>(meaning.modifier == Modifier::Right);
      words.deforms |= meaning.modifier == Modifier::Deform;
      words.isMetacarpal |= meaning.modifier == Modifier::Metacarpal;
      modifiers.push_back(meaning.modifier);
    }
  }
  // The last is the nearest to the limb's word, after a character called "LowPoly".
  for (auto modifier = modifiers.rbegin(); modifier != modifiers.rend(); ++modifier) applyModifier(*modifier, words);
  if (words.part == Part::Hip && !words.side) words.part = Part::Hips;
  words.isCopy = !name.empty() && name.back().size() == 3 && name.back().starts_with("00");
  return words;
}

}  // namespace

ByNode<BoneWords> readBoneWords(const Model& model, const ByNode<NodeId>& parents, const Chain& order) {
  ByNode<Words> names(model.nodes.size());
  for (const NodeId id : order) names[id] = cutAtBreaks(translated(model.nodes[id].name));
  const std::vector<NodeId> bones = bonesOf(model);
  dropSerialNumbers(names, bones);
  dropSharedPrefix(names, bones);
  ByNode<BoneWords> all(names.size());
  for (const NodeId id : order) {
    all[id] = meaningOf(names[id]);
    // MakeHuman's spacers repeat the name of the bone that they lead to.
    if (model.nodes[id].name.starts_with("__")) all[id].kind = std::max(all[id].kind, BoneKind::Control);
    if (!all[id].side && all[id].part >= Part::Collar && parents[id]) all[id].side = all[parents[id]].side;
  }
  return all;
}

}  // namespace smelt::rig
