#include "commands/probe_media.h"

#include <cmath>

#include "audio/decode.h"
#include "audio/passes.h"
#include "core/rounding.h"
#include "font/font.h"
#include "importers/audio/audio_importer.h"
#include "importers/font/font_importer.h"
#include "importers/sky/sky_importer.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/texture_importer.h"
#include "sky/hdr_image.h"

namespace smelt {
namespace {

void probeSound(ByteView bytes, Report& report) {
  const std::optional<audio::Sound> sound = audio::decodeSound(bytes, report);
  const std::optional<audio::OggFacts> facts =
      sound ? audio::OggFacts{sound->rate, sound->channels, sound->frames(), sound->loop} : audio::probeOgg(bytes);
  report.set("lossy", !sound);
  if (!facts) return;
  report.set("sampleRate", facts->rate);
  report.set("channels", facts->channels);
  report.set("samples", facts->frames);
  report.set("seconds", roundedTo(static_cast<double>(facts->frames) / facts->rate, 1000));
  if (facts->loop) report.set("loop", MetricList{facts->loop->start, facts->loop->end});
  if (!sound) return;
  if (const double peak = audio::peakOf(*sound); peak > 0) report.set("peak", roundedTo(20 * std::log10(peak), 10));
  if (const std::optional<double> loudness = audio::loudnessOf(*sound))
    report.set("loudness", roundedTo(*loudness, 10));
}

void probeFont(ByteView bytes, Report& report) {
  const Font font(bytes);
  report.set("family", font.family());
  report.set("style", font.style());
  report.set("glyphs", font.glyphCount());
  report.set("characters", font.characters().size());
}

void probePicture(ByteView bytes, Report& report) {
  const HdrInfo info = probeHdr(bytes);
  report.set("width", info.width);
  report.set("height", info.height);
}

}  // namespace

bool probeMedia(const Path& file, Files& files, Report& report) {
  const std::string& name = file.text();
  const bool isPicture = isImageName(name) || isHdrName(name) || isAsepriteName(name);
  if (!isPicture && !isSoundName(name) && !isFontName(name)) return false;
  report.set("file", name);
  (isPicture ? probePicture : isSoundName(name) ? probeSound : probeFont)(*files.read(file), report);
  return true;
}

}  // namespace smelt
