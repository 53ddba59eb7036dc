#pragma once

#include <vector>

#include "formats/unreal/oodle.h"
#include "formats/unreal/package.h"

namespace smelt::unreal {

/// Large data that an object keeps elsewhere in its package: located and checked, but not yet unpacked.
struct Payload {
  enum class Codec : uint8_t { Stored, Zlib, Oodle };

  Codec codec = Codec::Stored;
  uint64_t size = 0;       // once unpacked
  uint64_t blockSize = 0;  // likewise, of each block but the last
  std::vector<ByteView> blocks;

  std::string_view codecName() const;
  /// Whether unpack would call on the library. Blocks that did not shrink are stored as they are.
  bool needsOodle() const;
  Bytes unpack(const Oodle& oodle) const;
};

/// The older form, of all that Unreal 4 keeps, and of a skeletal mesh's import data until 5.3.
Payload readBulkData(Archive& in);

/// The form of texture sources and mesh descriptions.
Payload readEditorBulkData(Archive& in);

}  // namespace smelt::unreal
