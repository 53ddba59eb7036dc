#include "importers/atlas/animations.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "core/json.h"
#include "core/rounding.h"
#include "core/text.h"
#include "importers/texture/found_sprites.h"

namespace smelt {
namespace {

// "run_01", "run01" and "run (1)" are all the first of "run". A bare number has no name of its own.
std::vector<Cue> cuesOfName(std::string_view name) {
  if (name.ends_with(')')) name.remove_suffix(1);
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  int number = 0;
  if (std::from_chars(name.data() + digits, name.data() + name.size(), number).ec != std::errc()) return {};
  return {{std::string(trimmed(name.substr(0, digits), " _-.(/")), number}};
}

struct Sequence {
  std::vector<std::pair<int, size_t>> frames;  // position, and member
  int repeats = 0;
  bool isTagged = false;
};

}  // namespace

std::vector<SpriteAnimation> findAnimations(std::span<const AtlasMember> members) {
  std::map<std::pair<std::string, std::string>, Sequence> sequences;  // by name, and by sheet or folder
  for (size_t i = 0; i < members.size(); ++i) {
    const Sprite& sprite = members[i].sprite;
    const Path image(members[i].image->path);
    const Path owner = members[i].sliced ? Path(image).withExtension() : image.parent();
    for (const Cue& cue : sprite.cues ? *sprite.cues : cuesOfName(sprite.name)) {
      Sequence& sequence = sequences[{cue.animation.empty() ? owner.filename().text() : cue.animation, owner.text()}];
      sequence.frames.emplace_back(cue.position, i);
      sequence.repeats = cue.repeats;
      sequence.isTagged = sprite.cues.has_value();
    }
  }
  std::erase_if(sequences, [](const auto& item) { return !item.second.isTagged && item.second.frames.size() < 2; });
  std::map<std::string_view, int> namesakes;
  for (const auto& [key, sequence] : sequences) ++namesakes[key.first];

  std::vector<SpriteAnimation> animations;
  for (auto& [key, sequence] : sequences) {
    const auto& [name, owner] = key;
    std::ranges::sort(sequence.frames);
    SpriteAnimation& animation = animations.emplace_back(SpriteAnimation{name, {}, {}, sequence.repeats});
    if (namesakes[name] > 1) animation.name = (Path(owner) / name).withoutRoot().text();
    const double usual = roundedTo(1000 / sliceSettingsOf(*members[sequence.frames[0].second].image).fps, 100);
    for (const auto& [position, member] : sequence.frames) {
      animation.frames.push_back(member);
      animation.milliseconds.push_back(members[member].sprite.milliseconds > 0 ? members[member].sprite.milliseconds
                                                                               : usual);
    }
  }
  return animations;
}

Json animationsMapOf(std::span<const SpriteAnimation> animations, std::span<const AtlasMember> members) {
  Json map = Json::object();
  for (const SpriteAnimation& animation : animations) {
    Json& entry = map[animation.name] = {{"durations", animation.milliseconds}};
    for (const size_t frame : animation.frames) entry["frames"].push_back(members[frame].sprite.guid);
    if (animation.repeats > 0) entry["repeats"] = animation.repeats;
  }
  return map;
}

}  // namespace smelt
