#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/bytes.h"

namespace smelt {

/// What a data file in a text format says of itself and of other files.
struct Inspection {
  enum class Verdict : uint8_t { Ships, NoAsset, HoldsCredential };
  enum class Format : uint8_t {
    Unknown,
    Font,
    JsonSheet,
    Export,  // of Tiled, LDtk, Spine, Starling, Phaser or Cocos
  };

  Verdict verdict = Verdict::Ships;
  Format format = Format::Unknown;
  std::string id;                   // its own GUID, if it has one
  std::vector<std::string> guids;   // that it holds
  std::vector<std::string> files;   // that it names, as it spells them
  std::vector<std::string> paths;   // every string in it that looks like the path of a file
  std::vector<std::string> slices;  // as JSON text, if it is a sheet: the frames on each of `files`
  bool isParsed = false;            // as JSON or XML
  /// The file with its author's paths cut down to names, if it had any.
  std::optional<std::string> cleaned;
};

/// Never throws for content that it cannot parse: whether the game can is not for a copy to judge.
Inspection inspectData(ByteView bytes, const std::string& extension, bool removesAuthorPaths);

}  // namespace smelt
