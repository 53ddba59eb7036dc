#pragma once

#include "smelt/model.h"
#include "smelt/report.h"

/// Needs smelt::pipeline.
namespace smelt {

struct EncodeOptions {
  enum class Codec : uint8_t { Etc1s, Uastc };

  Codec codec = Codec::Uastc;
  int maxSize = 2048;  // the longest side, in pixels
};

/// Encodes the images of the model's materials as KTX2 with mips, each filtered as its slot calls for.
void encodeTextures(Model& model, const EncodeOptions& options, Report& report);

}  // namespace smelt
