#include "importers/audio/audio_importer.h"

#include <algorithm>

#include "audio/bake.h"
#include "audio/decode.h"
#include "core/json.h"
#include "core/rounding.h"
#include "engine/manifest.h"
#include "importers/code_digests.h"
#include "importers/originals.h"

namespace smelt {
namespace {

constexpr std::array<std::string_view, 9> kSoundExtensions{".wav", ".aif", ".aiff", ".aifc", ".flac",
                                                           ".ogg", ".oga", ".opus", ".mp3"};
constexpr size_t kLosslessSoundExtensions = 5;

Json factsOfSound(std::string_view format, const audio::BakedSound& sound) {
  const auto seconds = [&](uint64_t frames) { return static_cast<double>(frames) / sound.rate; };
  Json facts{{"format", format},
             {"sampleRate", sound.rate},
             {"channels", sound.channels},
             {"samples", sound.frames},
             {"duration", roundedTo(seconds(sound.frames), 1e6)}};
  if (sound.peak) facts["peak"] = *sound.peak;
  if (sound.loudness) facts["loudness"] = *sound.loudness;
  if (const auto& loop = sound.loop)
    facts["loop"] = {{"start", seconds(loop->start)},
                     {"end", seconds(loop->end)},
                     {"startSample", loop->start},
                     {"endSample", loop->end}};
  return facts;
}

// A sound without a blob ships as it is.
void bakeSoundFile(ByteView bytes, AudioSettings settings, bool decodes, ActionContext& job) {
  if (std::optional<audio::Sound> sound = decodes ? audio::decodeSound(bytes, job.report) : std::nullopt;
      sound && sound->frames() > 0) {
    const audio::BakedSound baked = audio::bakeSound(std::move(*sound), settings, job.report);
    job.facts = factsOfSound(valueOf(declare(settings)[0]).get<std::string>(), baked);
    job.add(baked.bytes);
  } else if (const std::optional<audio::OggFacts> ogg = audio::probeOgg(bytes)) {
    job.facts = factsOfSound("copy", {{}, ogg->rate, ogg->channels, ogg->frames, ogg->loop});
  }
}

}  // namespace

bool isSoundName(std::string_view name) { return std::ranges::count(kSoundExtensions, extensionOf(name)) > 0; }

void encodeSound(ImportContext& context, Asset& asset) {
  AudioSettings settings;
  asset.settings.apply("audio", declare(settings));
  const auto lossless = std::span(kSoundExtensions).first(kLosslessSoundExtensions);
  const bool decodes =
      settings.format != AudioFormat::Copy && std::ranges::count(lossless, extensionOf(asset.path)) > 0;
  // Floats at two rates, of a source that may be FLAC or have eight bits.
  constexpr size_t kMemoryPerByte = 16;
  const Record record = bakeSource(
      context, asset, kAudioCode, decodes ? toText(valuesOf(declare(settings))) : "",
      [&] { return (decodes ? kMemoryPerByte : 1) * asset.content.size; },
      [&](ByteView bytes, ActionContext& job) { bakeSoundFile(bytes, settings, decodes, job); });

  Json facts = *record.facts;
  if (record.blobs.empty()) {
    facts["format"] = "copy";
    if (settings.mono || settings.trimSilence || settings.loudness || settings.loop || settings.loopStart ||
        settings.loopEnd)
      asset.report.note("audio.copied",
                        "ships as it is, so its settings for channels, silence, loudness and loops do nothing");
  } else {
    const std::string format = facts["format"];
    const std::string path =
        convertedNameOf(context, asset, format, format == "mp3" ? ".mp3" : ".ogg", kSoundExtensions);
    asset.outputs = {context.outputOf(path, record.blobs[0])};
  }
  if (record.blobs.empty() || isWantedByName(context, asset)) asset.outputs.push_back(outputOfOriginal(asset));
  facts["bytes"] = asset.outputs[0].content.size;
  asset.entries = {makeEntry(asset.guid, asset.path, "audio", asset.outputs, {{"audio", std::move(facts)}})};
}

size_t costOfSound(Asset& asset) { return asset.content.size; }

}  // namespace smelt
