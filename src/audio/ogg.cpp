#include "audio/ogg.h"

#include <fmt/core.h>

#include "audio/readers.h"
#include "core/byte_reader.h"

namespace smelt::audio {
namespace {

// The first two packets, and where the last page ends.
struct OggOutline {
  std::vector<Bytes> headers;
  int64_t granule = 0;
  bool endsInPage = false;
};

OggOutline outlineOf(ByteView bytes) {
  constexpr size_t kPieceBytes = 1 << 16;
  OggOutline outline;
  ogg_sync_state sync;
  ogg_stream_state stream;
  ogg_sync_init(&sync);
  ogg_stream_init(&stream, 0);
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    const auto size = static_cast<int>(std::min(kPieceBytes, bytes.size() - at));
    std::memcpy(ogg_sync_buffer(&sync, size), bytes.data() + at, size);
    ogg_sync_wrote(&sync, size);
    for (ogg_page page; ogg_sync_pageout(&sync, &page) > 0;) {
      if (outline.headers.empty()) ogg_stream_reset_serialno(&stream, ogg_page_serialno(&page));
      outline.granule = std::max<int64_t>(outline.granule, ogg_page_granulepos(&page));
      if (outline.headers.size() >= 2 || ogg_stream_pagein(&stream, &page) != 0) continue;
      for (ogg_packet packet; ogg_stream_packetout(&stream, &packet) > 0;)
        outline.headers.emplace_back(packet.packet, packet.packet + packet.bytes);
    }
  }
  outline.endsInPage = asText(bytes.last(sync.fill - sync.returned)).starts_with("OggS");
  ogg_stream_clear(&stream);
  ogg_sync_clear(&sync);
  return outline;
}

OggFacts factsOf(const OggOutline& outline, bool isOpus) {
  ByteReader head(outline.headers[0], "audio");
  ByteReader tags(outline.headers[1], "audio");
  head.skip(isOpus ? 9 : 11);
  OggFacts facts{48'000, head.read<uint8_t>()};
  const int64_t skipped = isOpus ? head.read<uint16_t>() : 0;
  if (!isOpus) facts.rate = head.read<int32_t>();
  facts.frames = std::max<int64_t>(outline.granule - skipped, 0);
  checkShape(facts.rate, facts.channels, 0);
  tags.skip(isOpus ? 8 : 7);
  tags.skip(tags.read<uint32_t>());
  std::vector<std::string> comments;
  for (auto left = tags.read<uint32_t>(); left > 0; --left) comments.emplace_back(tags.text(tags.read<uint32_t>()));
  facts.loop = loopOfComments(comments, facts.frames);
  if (facts.loop && (facts.loop->start >= facts.loop->end || facts.loop->end > facts.frames)) facts.loop.reset();
  return facts;
}

}  // namespace

// The serial number only tells the streams of one file apart, so it can be the same in all.
OggWriter::OggWriter() { ogg_stream_init(&stream_, 1); }

OggWriter::~OggWriter() { ogg_stream_clear(&stream_); }

void OggWriter::add(ByteView packet, int64_t granule, bool endsPage, bool isLast) {
  ogg_packet wrapped{const_cast<uint8_t*>(packet.data()), static_cast<int>(packet.size()), 0, isLast, granule, 0};
  ogg_stream_packetin(&stream_, &wrapped);
  for (ogg_page page; (endsPage || isLast ? ogg_stream_flush : ogg_stream_pageout)(&stream_, &page) != 0;) {
    append(file_, {page.header, static_cast<size_t>(page.header_len)});
    append(file_, {page.body, static_cast<size_t>(page.body_len)});
  }
}

int channelAtOggPlace(int channels, int place) {
  // They have the centre between left and right, and the low frequencies last.
  constexpr std::array<std::string_view, kMaxChannels> kOrders{"0",     "01",     "021",     "0123",
                                                               "02134", "021453", "0215643", "02167453"};
  return kOrders[channels - 1][place] - '0';
}

std::vector<std::string> commentsOfLoop(const std::optional<Loop>& loop) {
  if (!loop) return {};
  return {fmt::format("LOOPSTART={}", loop->start), fmt::format("LOOPLENGTH={}", loop->end - loop->start)};
}

std::optional<OggFacts> probeOgg(ByteView bytes) {
  const OggOutline outline = outlineOf(bytes);
  if (outline.endsInPage && !outline.headers.empty())
    throw Error("audio.truncated", "it ends in the middle of a page", "The file is cut short. Copy it again.");
  std::optional<OggFacts> facts;
  if (outline.headers.size() < 2) return facts;
  const bool isOpus = asText(outline.headers[0]).starts_with("OpusHead");
  if (isOpus || asText(outline.headers[0]).starts_with("\1vorbis"))
    ignoringErrors([&] { facts = factsOf(outline, isOpus); });
  return facts;
}

}  // namespace smelt::audio
