#include "formats/unreal/properties.h"

#include <algorithm>

namespace smelt::unreal {
namespace {

constexpr uint8_t kHasIndex = 0x01;
constexpr uint8_t kHasGuid = 0x02;
constexpr uint8_t kHasExtension = 0x04;
constexpr uint8_t kIsTrue = 0x10;
constexpr uint8_t kOverridable = 0x02;

void skipExtension(Archive& in) {
  if (in.read<uint8_t>() & kOverridable) in.skip(5);
}

}  // namespace

// Reads what follows a tag's name, and returns the size of its value.
uint32_t Properties::readTagHead(Archive& in, Tag& tag) {
  const Versions& versions = in.package().versions;
  if (versions.hasTypeTrees()) {
    for (size_t pending = 1; pending > 0; --pending) {
      in.skip(8);
      pending += in.count(12);
    }
    const auto size = in.read<uint32_t>();
    const auto flags = in.read<uint8_t>();
    if (flags & kHasIndex) tag.index = in.read<int32_t>();
    if (flags & kHasGuid) in.skip(sizeof(Guid));
    if (flags & kHasExtension) skipExtension(in);
    tag.flag = flags & kIsTrue;
    return size;
  }
  const std::string type = in.name();
  const auto size = in.read<uint32_t>();
  tag.index = in.read<int32_t>();
  if (type == "BoolProperty") tag.flag = in.read<uint8_t>();
  if (type == "ArrayProperty") tag.holdsStructs = in.name() == "StructProperty" && versions.hasInnerTags();
  if (type == "StructProperty") in.skip(8 + sizeof(Guid) * versions.hasStructGuids());
  if (type == "MapProperty" && versions.hasContainerTypes()) in.skip(16);
  if (type == "SetProperty" && versions.hasContainerTypes()) in.skip(8);
  if (type == "ByteProperty" || type == "EnumProperty" || type == "OptionalProperty") in.skip(8);
  if (versions.hasPropertyGuids() && in.read<uint8_t>()) in.skip(sizeof(Guid));
  if (versions.hasTagExtensions()) skipExtension(in);
  return size;
}

Properties::Properties(Archive& in) : package_(&in.package()) {
  for (std::string name = in.name(); name != "None"; name = in.name()) {
    Tag& tag = tags_.emplace_back(Tag{std::move(name)});
    tag.value = in.take(readTagHead(in, tag));
  }
}

const Properties::Tag* Properties::find(std::string_view name, int index) const {
  const auto found =
      std::ranges::find_if(tags_, [&](const Tag& tag) { return tag.index == index && tag.name == name; });
  return found == tags_.end() ? nullptr : &*found;
}

std::optional<Archive> Properties::open(std::string_view name, int index) const {
  const Tag* tag = find(name, index);
  return tag ? std::optional(Archive(tag->value, *package_)) : std::nullopt;
}

bool Properties::flag(std::string_view name, bool otherwise) const {
  const Tag* tag = find(name);
  return tag ? tag->flag : otherwise;
}

std::string Properties::word(std::string_view name, std::string_view otherwise) const {
  std::optional<Archive> in = open(name);
  if (!in) return std::string(otherwise);
  const std::string text = in->name();
  const size_t scope = text.find("::");
  return scope == text.npos ? text : text.substr(scope + 2);
}

Properties Properties::child(std::string_view name) const {
  std::optional<Archive> in = open(name);
  return in ? Properties(*in) : Properties(*package_);
}

Properties::Items Properties::items(std::string_view name) const {
  const Tag* tag = find(name);
  if (!tag) return {0, Archive({}, *package_)};
  Archive in(tag->value, *package_);
  const size_t count = in.count(1);
  // Before type trees, an array of structs repeats its tag to say which struct it holds.
  if (Tag inner; tag->holdsStructs) {
    in.name();
    readTagHead(in, inner);
  }
  return {count, in};
}

std::vector<Properties> Properties::children(std::string_view name) const {
  auto [count, in] = items(name);
  std::vector<Properties> all;
  while (all.size() < count) all.emplace_back(in);
  return all;
}

Object readObject(const Package& package, const Export& object) {
  Archive file(*package.bytes, package);
  file.seek(object.offset);
  Archive in(file.take(object.size), package);
  if (package.versions.hasTagExtensions() && (in.read<uint8_t>() & kOverridable)) in.skip(1);
  Properties properties(in);
  if (!in.atEnd() && in.flag()) in.skip(sizeof(Guid));  // a class's default object ends with its properties
  return {std::move(properties), in};
}

}  // namespace smelt::unreal
