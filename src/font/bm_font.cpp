#include <pugixml.hpp>

#include "core/escape.h"
#include "font/glyph_atlas.h"

namespace smelt {
namespace {

pugi::xml_node addElement(pugi::xml_node parent, const char* name,
                          std::initializer_list<std::pair<const char*, int64_t>> numbers) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, number] : numbers) element.append_attribute(key) = std::to_string(number).c_str();
  return element;
}

std::string textOf(const pugi::xml_document& document) {
  struct Writer : pugi::xml_writer {
    void write(const void* data, size_t size) override { text.append(static_cast<const char*>(data), size); }
    std::string text;
  } writer;
  document.save(writer, "");
  return writer.text;
}

}  // namespace

std::string bmFontOf(const GlyphAtlas& atlas, const std::string& family, const FontSettings& settings) {
  pugi::xml_document document;
  const pugi::xml_node font = document.append_child("font");
  addElement(font, "info", {{"size", settings.size}, {"unicode", 1}}).prepend_attribute("face") =
      escapeControls(family).c_str();
  addElement(font, "common",
             {{"lineHeight", atlas.lineHeight},
              {"base", atlas.base},
              {"scaleW", atlas.pages[0].width},
              {"scaleH", atlas.pages[0].height},
              {"pages", std::ssize(atlas.pages)}});
  const pugi::xml_node pages = addElement(font, "pages", {});
  for (int64_t i = 0; i < std::ssize(atlas.pages); ++i) addElement(pages, "page", {{"id", i}});
  if (settings.atlas == FontAtlasKind::Sdf)
    addElement(font, "distanceField", {{"distanceRange", settings.distanceRange / 2 * 2}})
        .prepend_attribute("fieldType") = "sdf";
  const pugi::xml_node characters = addElement(font, "chars", {{"count", std::ssize(atlas.glyphs)}});
  for (const auto& [character, page, rect, left, top, advance] : atlas.glyphs) {
    addElement(characters, "char",
               {{"id", character},
                {"x", rect.x},
                {"y", rect.y},
                {"width", rect.width},
                {"height", rect.height},
                {"xoffset", left},
                {"yoffset", top},
                {"xadvance", advance},
                {"page", page},
                {"chnl", 15}});
  }
  const pugi::xml_node kernings = addElement(font, "kernings", {{"count", std::ssize(atlas.kernings)}});
  for (const auto& [first, second, amount] : atlas.kernings)
    addElement(kernings, "kerning", {{"first", first}, {"second", second}, {"amount", amount}});
  return textOf(document);
}

std::string withPageNames(std::string_view bmFont, std::span<const std::string> names) {
  pugi::xml_document document;
  document.load_buffer(bmFont.data(), bmFont.size());
  size_t index = 0;
  for (pugi::xml_node page : document.child("font").child("pages"))
    page.append_attribute("file") = names[index++].c_str();
  return textOf(document);
}

}  // namespace smelt
