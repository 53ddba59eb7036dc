#include "importers/atlas/atlas_members.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "config/guid.h"
#include "core/text.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/texture_importer.h"

namespace smelt {
namespace {

/// A glob, as the folder that it starts from and the pattern below that. Both are in folded case.
struct RootedGlob {
  RootedGlob(const Source& atlas, std::string glob) {
    glob = withForwardSlashes(glob);
    Path from = glob.starts_with('/') ? Path("/") : Path(atlas.path).parent();
    glob = Path(glob).withoutRoot().normal().text();
    for (; glob.starts_with("../"); glob.erase(0, 3)) from = from.parent();
    folder = foldCase((from / "").text());
    pattern = foldCase(glob);
  }

  /// The deepest folder that holds all its matches.
  std::string scope() const {
    const size_t slash = pattern.rfind('/', pattern.find_first_of("*?[{"));
    return slash == pattern.npos ? folder : folder + pattern.substr(0, slash + 1);
  }
  /// `path` is in folded case. A name such as "icon[1].png" is a path before it is a glob.
  bool matches(const std::string& path) const {
    if (!isImageName(path) && !(isAsepriteName(path) && globNamesAseprite(pattern))) return false;
    return path == folder + pattern ||
           (path.starts_with(folder) && matchesGlob(pattern, std::string_view(path).substr(folder.size())));
  }
  bool isPlainPath() const { return pattern.find_first_of("*?[{") == pattern.npos; }

  std::string folder;
  std::string pattern;
};

Error memberFailure(const std::string& path) {
  return {"atlas.member-failed", fmt::format("it needs {}, which failed to build", path.substr(1)), "Fix that first."};
}

// Lists each folder once, however many members lie in it.
class GlobExpander {
 public:
  explicit GlobExpander(ImportContext& context) : context_(context) {}

  std::vector<std::string> pathsOf(const RootedGlob& glob) {
    const auto [known, isNew] = byFolder_.try_emplace(glob.scope());
    Paths& paths = known->second;
    for (const std::string& path : isNew ? context_.sourcesBelow(glob.scope()) : std::vector<std::string>())
      paths.emplace(foldCase(path), path);
    std::vector<std::string> found;
    auto [next, end] =
        glob.isPlainPath() ? paths.equal_range(glob.folder + glob.pattern) : std::pair(paths.begin(), paths.end());
    for (; next != end; ++next) {
      if (glob.matches(next->first)) found.push_back(next->second);
    }
    return found;
  }

 private:
  using Paths = std::multimap<std::string, std::string>;  // by path in folded case

  ImportContext& context_;
  std::map<std::string, Paths> byFolder_;
};

class MemberFinder {
 public:
  MemberFinder(ImportContext& context, Asset& atlas) : context_(context), atlas_(atlas), globs_(context) {}

  bool addGlob(const RootedGlob& glob) {
    const std::vector<std::string> paths = globs_.pathsOf(glob);
    for (const std::string& path : paths) add(path);
    return !paths.empty();
  }

  bool addGuid(const std::string& guid) {
    const std::optional<std::string> path = context_.pathHoldingGuid(guid);
    if (path && (isImageName(*path) || isAsepriteName(*path))) {
      const bool isWhole = toLower(imageAt(*path).source->guid) == toLower(guid);
      add(*path, isWhole ? "" : toLower(guid));
      return true;
    }
    for (const std::string& unknown : context_.unidentifiedSources()) {
      if (isImageName(unknown)) throw memberFailure(unknown);
    }
    return false;
  }

  std::vector<AtlasMember> members() const {
    std::map<std::string_view, int> namesakes;
    for (const auto& [guid, member] : chosen_) ++namesakes[member.sprite.name];
    std::vector<AtlasMember> members;
    std::map<std::string, int> uses;
    for (const auto& [guid, member] : chosen_) {
      std::string key = namesakes[member.sprite.name] == 1 ? member.sprite.name : member.label();
      if (uses[key]++ > 0) key += "#" + guid;
      members.emplace_back(member).key = std::move(key);
    }
    return members;
  }

 private:
  struct MemberImage {
    std::shared_ptr<const Source> source;
    SpriteSheet sheet;
  };

  const MemberImage& imageAt(const std::string& path) {
    MemberImage& image = images_[path];
    if (image.source) return image;
    withMemberImage(path, [&] {
      Source source = context_.describe(path);
      if (isLink(source.file) && !Files(context_.project().root).allows(source.file)) throw memberFailure(path);
      source.content = context_.contentOf(source.file);
      Report repeated;
      std::optional<SpriteSheet> exported = exportedSpritesOf(context_, source, repeated);
      image.sheet = exported ? std::move(*exported) : spritesOf(context_, atlas_, source);
      image.source = std::make_shared<const Source>(std::move(source));
    });
    return image;
  }

  void add(const std::string& path, const std::string& onlyGuid = {}) {
    const auto& [source, sheet] = imageAt(path);
    for (const Sprite& sprite : sheet.sprites) {
      if (!onlyGuid.empty() && toLower(sprite.guid) != onlyGuid) continue;
      const AtlasMember member{source, sheet.sliced, sheet.width, sheet.height, sprite};
      const AtlasMember& first = chosen_.try_emplace(toLower(sprite.guid), member).first->second;
      if (first.image == source) continue;
      throw Error("project.duplicate-guid", fmt::format("{} has the same GUID as {}", member.label(), first.label()),
                  "Remove the \"guid\" from the copy, and smelt will derive a new one.");
    }
  }

  ImportContext& context_;
  Asset& atlas_;
  GlobExpander globs_;
  std::map<std::string, MemberImage> images_;
  std::map<std::string, AtlasMember> chosen_;
};

}  // namespace

bool namesImage(const Asset& atlas, const std::string& member, const Asset& image) {
  if (isGuid(member)) {
    const auto isMember = [&](const std::string& guid) { return toLower(guid) == toLower(member); };
    return isMember(image.guid) || std::ranges::any_of(image.innerGuids, isMember);
  }
  return RootedGlob(atlas, member).matches(foldCase(image.path));
}

std::vector<std::string> wholeImagesOf(ImportContext& context, const Asset& atlas,
                                       std::span<const std::string> members) {
  GlobExpander globs(context);
  std::vector<std::string> paths;
  for (const std::string& member : members) {
    if (!isGuid(member)) {
      std::ranges::move(globs.pathsOf({atlas, member}), std::back_inserter(paths));
    } else if (const std::optional<std::string> path = context.pathWithGuid(member); path && isImageName(*path)) {
      paths.push_back(*path);
    }
  }
  return paths;
}

void withMemberImage(const std::string& path, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    // These may pass, and so must keep their codes.
    // An Aseprite file may be no asset of its own, and so have no other way to tell its fault.
    if (error.code() == "build.source-changed" || error.code() == "file.read" || isAsepriteName(path))
      throw error.in(path.substr(1));
    throw memberFailure(path);
  }
}

std::vector<AtlasMember> findAtlasMembers(ImportContext& context, Asset& atlas, std::span<const std::string> members) {
  MemberFinder finder(context, atlas);
  for (const std::string& member : members) {
    if (isGuid(member) ? finder.addGuid(member) : finder.addGlob({atlas, member})) continue;
    atlas.report.warn(
        "atlas.unknown-member",
        fmt::format("member \"{}\" is skipped: {}", member,
                    isGuid(member) ? "no sprite has that GUID" : "it matches no image"),
        isGuid(member) ? "" : "A glob starts from the atlas's folder, or with a slash from the source folder.");
  }
  return finder.members();
}

}  // namespace smelt
