#pragma once

#include <span>

#include "engine/importer.h"

/// What the importers share that turn one source into a few files, and may also ship it as it is.
namespace smelt {

/// Runs `bake` on the source's bytes, through the cache. `key` is the text of all else that it depends on.
Record bakeSource(ImportContext& context, Asset& asset, const char* code, const std::string& key,
                  const std::function<size_t()>& memory, const std::function<void(ByteView, ActionContext&)>& bake);

/// The source under its own name. Throws for a Git LFS pointer.
Output outputOfOriginal(const Asset& asset);

/// `<source>~<variant><extension>`, or under `keepNames` the source's name with that extension.
std::string convertedNameOf(ImportContext& context, const Asset& asset, std::string_view variant,
                            std::string_view extension, std::span<const std::string_view> rivals);

/// Whether a file of that type ships under another name, or only inside another asset, unless something names it.
bool mayShipByName(std::string_view name);

/// For the Read step of data that ships: says that it holds this path or file name.
void stateMention(ImportContext& context, const std::string& path);
/// From the Encode step on: whether the game may ask for the source by its own name, because `include` or some data
/// names it. Data is matched by the file's name alone, since nobody knows which folder its paths start from.
bool isWantedByName(ImportContext& context, const Source& source);

}  // namespace smelt
