#include "formats/fbx/read_takes.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <fast_float/fast_float.h>
#include "formats/fbx/read_curve.h"
#include "platform/parallel.h"

namespace smelt::fbx {
namespace {

// "d|Y" and "Y" are the second component. A property of one number has just one channel, whatever its name.
int componentOf(std::string_view channel) {
  if (channel.starts_with("d|")) channel.remove_prefix(2);
  return channel == "Y" ? 1 : channel == "Z" ? 2 : 0;
}

Channels readCurveNode(const Document& document, const Object& curveNode) {
  Channels channels;
  for (const Record& entry : curveNode.properties.entries()) {
    const Property property = propertyOf(entry);
    if (property.name.starts_with("d|") && !property.values.empty() && std::isfinite(property.values[0].toReal())) {
      channels.fixed[componentOf(property.name)] = property.values[0].toReal();
    }
  }
  for (const auto& [source, channel] : curveNode.sources) {
    if (source->kind == "AnimationCurve") channels.curves[componentOf(channel)] = readCurve(document, *source->record);
  }
  return channels;
}

void readLayer(const Document& document, const Object& object, Take& take) {
  const Properties& properties = object.properties;
  take.layers.push_back(
      {.object = &object,
       .mode = static_cast<Layer::Mode>(std::clamp<int64_t>(properties.integer("BlendMode", 0), 0, 2)),
       .weight = properties.real("Weight", 100),
       .rotatesByChannel = properties.integer("RotationAccumulationMode", 0) != 0,
       .addsScale = properties.integer("ScaleAccumulationMode", 0) != 0});

  const std::vector<const Object*> curveNodes = object.sourcesOf("AnimationCurveNode");
  std::vector<Channels> read(curveNodes.size());
  parallelFor(read.size(), [&](size_t i) { read[i] = readCurveNode(document, *curveNodes[i]); });
  for (size_t i = 0; i < read.size(); ++i) {
    read[i].layer = take.layers.size() - 1;
    const Channels* stored = nullptr;
    for (const auto& [target, property] : curveNodes[i]->destinations) {
      if (property.empty()) continue;
      Animated& animated = take.properties[{target, property}];
      if (!animated.empty() && animated.back().layer == take.layers.size() - 1) continue;
      stored = &animated.emplace_back(stored ? Channels(*stored) : std::move(read[i]));
    }
  }
}

Take readStack(const Document& document, const Object& stack, Report& report) {
  const double ticks = ticksPerSecond(document);
  Take take{stack.name, stack.properties.real("LocalStart", 0) / ticks, stack.properties.real("LocalStop", 0) / ticks};
  const std::vector<const Object*> layers = stack.sourcesOf("AnimationLayer");
  const auto isSolo = [](const Object* layer) { return layer->properties.integer("Solo", 0) != 0; };
  const bool anySolo = std::ranges::any_of(layers, isSolo);
  for (const Object* layer : layers) {
    const bool isBase = layer == layers[0];
    if (layer->properties.integer("Mute", 0) == 0 && (isBase || !anySolo || isSolo(layer))) {
      readLayer(document, *layer, take);
      continue;
    }
    if (isBase) take.layers.emplace_back();  // so that the next layer still blends
    report.note("fbx.muted-layer",
                fmt::format("left out layer \"{}\" of take \"{}\", which is muted", layer->name, take.name));
  }
  return take;
}

void readOldChannel(const Document& document, const Record& channel, const Object* target, Take& take) {
  std::string_view property = channel.text();
  if (property == "Transform") {
    for (const Record& part : channel.children) {
      if (part.name == "Channel") readOldChannel(document, part, target, take);
    }
    return;
  }
  if (property == "T") property = "Lcl Translation";
  if (property == "R") property = "Lcl Rotation";
  if (property == "S") property = "Lcl Scaling";

  Channels channels;
  const auto readComponent = [&](const Record& record, int component) {
    channels.curves[component] = readCurve(document, record);
    if (record["Default"] && std::isfinite(record["Default"].real()))
      channels.fixed[component] = record["Default"].real();
  };
  readComponent(channel, 0);
  for (const Record& part : channel.children) {
    if (part.name == "Channel") readComponent(part, componentOf(part.text()));
  }
  take.properties[{target, property}] = {std::move(channels)};
}

Take readOldTake(const Document& document, const Record& record) {
  Take take{.name = document.decode(record.text()), .layers = {Layer()}};
  for (const Record& owner : record.children) {
    const Object* target = owner.text().empty() ? nullptr : document.find(owner.values[0]);
    for (const Record& channel : owner.children) {
      if (target && channel.name == "Channel") readOldChannel(document, channel, target, take);
    }
  }
  return take;
}

void spanKeys(Take& take) {
  double first = std::numeric_limits<double>::infinity();
  double last = -first;
  for (const auto& [target, animated] : take.properties) {
    for (const Channels& channels : animated) {
      for (const Curve& curve : channels.curves) {
        if (curve.keys.empty()) continue;
        first = std::min(first, curve.keys.front().time);
        last = std::max(last, curve.keys.back().time);
      }
    }
  }
  take.start = first <= last ? first : 0;
  take.stop = first <= last ? last : 0;
}

}  // namespace

std::vector<Take> readTakes(const Document& document, Report& report) {
  std::vector<Take> takes;
  for (const Object& object : document.objects()) {
    if (object.kind == "AnimationStack") takes.push_back(readStack(document, object, report));
  }
  std::map<std::string, const Record*> listed;
  for (const Record& record : document.root()["Takes"].children) {
    if (record.name != "Take") continue;
    listed.emplace(document.decode(record.text()), &record);
    if (document.version() < 7000) takes.push_back(readOldTake(document, record));
  }

  // A take's span is its stack's, else that of its entry in "Takes", else that of its keys.
  for (Take& take : takes) {
    if (const auto entry = listed.find(take.name); take.stop <= take.start && entry != listed.end()) {
      take.start = (*entry->second)["LocalTime"].real(0) / ticksPerSecond(document);
      take.stop = (*entry->second)["LocalTime"].real(1) / ticksPerSecond(document);
    }
    if (!(take.stop > take.start) || std::isinf(take.stop - take.start)) spanKeys(take);
  }
  return takes;
}

double frameRate(const Document& document) {
  // By "TimeMode"; 0 stands for the default and the custom rate.
  constexpr double kRates[] = {0,  120, 100,  60,         50, 48, 30, 30,         30 / 1.001, 30 / 1.001,
                               25, 24,  1000, 24 / 1.001, 0,  96, 72, 60 / 1.001, 120 / 1.001};
  constexpr size_t kCustom = 14;
  const auto mode = static_cast<size_t>(document.settings().integer("TimeMode", 0));
  double rate = mode < std::size(kRates) ? kRates[mode] : 0;
  if (mode == kCustom) rate = document.settings().real("CustomFrameRate", 0);
  if (const std::string_view old = document.root()["Version5"]["Settings"]["FrameRate"].text(); rate == 0) {
    fast_float::from_chars(old.data(), old.data() + old.size(), rate);
  }
  return rate > 0 && rate <= 1000 ? rate : 30;
}

}  // namespace smelt::fbx
