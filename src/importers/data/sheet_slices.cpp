#include "importers/data/sheet_slices.h"

#include <algorithm>

#include <pugixml.hpp>

#include "core/json.h"
#include "core/limits.h"
#include "core/text.h"
#include "image/image.h"
#include "importers/texture/found_sprites.h"
#include "importers/texture/texture_importer.h"

namespace smelt {
namespace {

struct ExportedFrame {
  std::string name;
  PixelRect rect;
  bool rotated = false;
  PixelRect trim = {};
  double pivotX = 0.5;
  double pivotY = 0.5;
  int milliseconds = 0;
};

int pixelsOf(double number) { return std::abs(number) <= limits::kImageSide ? static_cast<int>(number) : -1; }

void addFrame(ExportedFrame frame, Json& slices) {
  if (slices.size() >= limits::kSprites) return;
  // Packers name a frame for the file that it came from.
  if (isImageName(frame.name) || isAsepriteName(frame.name)) frame.name.resize(frame.name.rfind('.'));
  const auto& [name, rect, rotated, trim, pivotX, pivotY, milliseconds] = frame;
  const auto usable = [](double share) { return std::isfinite(share) ? share : 0.5; };
  slices.push_back({{"name", name},
                    {"rect", {rect.x, rect.y, rect.width, rect.height}},
                    {"rotated", rotated},
                    {"pivot", {usable(pivotX), usable(pivotY)}},
                    {"milliseconds", std::max(milliseconds, 0)}});
  const int width = rotated ? rect.height : rect.width;
  const int height = rotated ? rect.width : rect.height;
  const bool isTrimmed = trim != PixelRect{0, 0, width, height} && trim.x >= 0 && trim.y >= 0 &&
                         trim.x + width <= trim.width && trim.y + height <= trim.height;
  if (isTrimmed) slices.back()["trim"] = {trim.x, trim.y, trim.width, trim.height};
}

void addCues(const Json& tags, Json& slices) {
  for (const Json& tag : tags.is_array() && tags.size() <= 1024 ? tags : Json::array()) {
    if (!tag.is_object() || !tag.value("name", Json()).is_string()) continue;
    const auto frameAt = [&](const char* key) {
      return tag.contains(key) && tag[key].is_number_unsigned() ? tag[key].get<uint64_t>() : slices.size();
    };
    std::vector<size_t> frames;
    for (uint64_t i = frameAt("from"); i <= frameAt("to") && i < slices.size(); ++i)
      frames.push_back(static_cast<size_t>(i));
    const std::string direction = toText(tag.value("direction", Json()));
    if (direction.find("reverse") != direction.npos) std::ranges::reverse(frames);
    for (size_t i = frames.size(); direction.find("pingpong") != direction.npos && i > 2; --i)
      frames.push_back(frames[i - 2]);
    for (size_t i = 0; i < frames.size(); ++i) slices[frames[i]]["cues"].push_back(Json::array({tag["name"], i}));
  }
}

}  // namespace

Json slicesOfXml(const pugi::xml_node& atlas) {
  Json slices = Json::array();
  for (const pugi::xml_node& node : atlas) {
    const auto number = [&](const char* name) { return pixelsOf(node.attribute(name).as_double()); };
    if (std::string_view(node.name()) == "sprite") {
      addFrame({node.attribute("n").value(),
                {number("x"), number("y"), number("w"), number("h")},
                node.attribute("r").as_bool(),
                {number("oX"), number("oY"), number("oW"), number("oH")},
                node.attribute("pX").as_double(0.5),
                node.attribute("pY").as_double(0.5)},
               slices);
    } else if (std::string_view(node.name()) == "SubTexture") {
      addFrame({node.attribute("name").value(),
                {number("x"), number("y"), number("width"), number("height")},
                node.attribute("rotated").as_bool(),
                {-number("frameX"), -number("frameY"), number("frameWidth"), number("frameHeight")}},
               slices);
    }
  }
  return slices;
}

Json slicesOfJson(const Json& frames, const Json& tags) {
  Json slices = Json::array();
  for (auto item = frames.begin(); frames.is_structured() && item != frames.end(); ++item) {
    const auto at = [&](const char* place) {
      return item->contains(Json::json_pointer(place)) ? item->at(Json::json_pointer(place)) : Json();
    };
    const auto real = [&](const char* place, double otherwise) {
      return at(place).is_number() ? at(place).get<double>() : otherwise;
    };
    const auto number = [&](const char* place) { return pixelsOf(real(place, 0)); };
    const Json name = frames.is_object() ? Json(item.key()) : at("/filename");
    if (!name.is_string()) continue;
    ExportedFrame frame{name,
                        {number("/frame/x"), number("/frame/y"), number("/frame/w"), number("/frame/h")},
                        at("/rotated") == true,
                        {number("/spriteSourceSize/x"), number("/spriteSourceSize/y"), number("/sourceSize/w"),
                         number("/sourceSize/h")},
                        real("/anchor/x", real("/pivot/x", 0.5)),
                        real("/anchor/y", real("/pivot/y", 0.5)),
                        number("/duration")};
    // This format gives a turned sprite's sides as they were before the turn.
    if (frame.rotated) std::swap(frame.rect.width, frame.rect.height);
    addFrame(std::move(frame), slices);
  }
  addCues(tags, slices);
  return slices;
}

}  // namespace smelt
