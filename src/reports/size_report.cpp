#include "reports/size_report.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "core/encoding.h"
#include "core/text.h"
#include "doctor/examine.h"
#include "image/resample.h"
#include "io/load_model.h"
#include "platform/parallel.h"
#include "reports/pictures.h"
#include "texture/decode_texture.h"

namespace smelt {
namespace {

constexpr int kThumbnailSide = 96;
// Only the largest assets are opened, which bounds the time and the page's size.
constexpr size_t kMaxOpened = 500;

constexpr std::string_view kOpening = "<!doctype html>\n<html lang=\"en\" data-smelt-report>\n";
constexpr std::string_view kHead = R"(<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif; }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: 0; }
table { border-collapse: collapse; width: 100%; }
th, td { padding: .4rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #8884; }
th, small, summary { color: GrayText; font-weight: normal; }
td { overflow-wrap: anywhere; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.picture { width: 96px; }
.share { width: 9rem; }
.bar { height: .7rem; margin-top: .35rem; min-width: 1px; border-radius: 2px; background: #e07b39; }
img { display: block; border-radius: 4px; background: repeating-conic-gradient(#999 0 25%, #bbb 0 50%) 0 0 / 16px 16px; }
summary { cursor: pointer; font-size: smaller; }
p.error, p.warning, p.note { margin: .3rem 0; padding-left: .5rem; border-left: 3px solid #888; }
p.error { border-color: #d33; }
p.warning { border-color: #d9a400; }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool special = c == '<' || c == '>' || c == '&' || c == '"' || c == '\'';
    html += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string sizeText(size_t bytes) { return formatBytes(static_cast<double>(bytes)); }

std::string messageHtml(const Message& message, bool withFile) {
  constexpr std::array kClasses{"note", "warning", "error"};
  return fmt::format("<p class=\"{}\">{}{} <small>[{}] {}</small></p>", kClasses[static_cast<size_t>(message.severity)],
                     withFile && !message.file.empty() ? "<b>" + escaped(message.file) + "</b>: " : "",
                     escaped(message.text), escaped(message.code), escaped(message.advice));
}

std::string shareCells(size_t bytes, size_t largest) {
  return fmt::format(R"(<td class="number">{}<td class="share"><div class="bar" style="width:{}%"></div>)",
                     sizeText(bytes), 100 * bytes / std::max<size_t>(largest, 1));
}

struct Look {
  std::string picture;  // an <img>, or nothing
  Findings findings;
};

// The largest file that is of the asset's own kind. A model's texture or an atlas's JSON may be larger still.
const std::string& fileToShow(const Weight& weight) {
  const auto found = std::ranges::find_if(weight.files, [&](const auto& file) {
    return weight.type == "model" ? isModelFile(file.first) : extensionOf(file.first) != ".json";
  });
  return (found == weight.files.end() ? weight.files.at(0) : *found).first;
}

// At what has shipped, not at the source.
Look lookAt(const Project& project, const Weight& weight) {
  Look look;
  Report ignored;
  ignoringErrors([&] {
    Image image;
    if (weight.type == "model") {
      Files files;
      Model model = loadModel(project.output.text() + fileToShow(weight), files, ignored);
      look.findings = examine(model, {}).findings;
      for (ImageFile& file : model.images)
        ignoringErrors(
            [&] { file.bytes = file.bytes ? share(encodePng(decodePreview(*file.bytes, kThumbnailSide))) : nullptr; });
      image = decodeImage(thumbnailOf(model, {.cell = kThumbnailSide}, ignored));
    } else if (weight.type == "texture" || weight.type == "atlas") {
      image = decodePreview(readFile(project.output.text() + fileToShow(weight)), kThumbnailSide);
    } else {
      return;
    }
    const int side = std::max({image.width, image.height, kThumbnailSide});
    image = resized(image, std::max(1, image.width * kThumbnailSide / side),
                    std::max(1, image.height * kThumbnailSide / side), {});
    look.picture = fmt::format(R"(<img alt="" src="data:image/webp;base64,{}">)", encodeBase64(encodeWebp(image, 80)));
  });
  return look;
}

// The gravest come first, and the rest are folded away.
std::string findingsHtml(const Findings& findings) {
  constexpr size_t kShown = 2;
  std::string html;
  for (size_t i = 0; i < findings.size(); ++i) {
    if (i == kShown) html += fmt::format("<details><summary>{} more</summary>", findings.size() - kShown);
    Finding finding = findings[i];
    if (finding.fix.starts_with("--")) finding.fix.insert(0, "smelt doctor ");
    html += messageHtml(toMessage(finding), false);
  }
  return findings.size() > kShown ? html + "</details>" : html;
}

std::string detailsOf(const Weight& weight) {
  std::string text = escaped(weight.type);
  if (weight.triangles) text += fmt::format(" · {} triangles", weight.triangles);
  if (weight.width)
    text += fmt::format(" · {}{} × {}", weight.type == "texture" ? "" : "images up to ", weight.width, weight.height);
  if (weight.bytes > weight.ownBytes) text += " · " + sizeText(weight.bytes) + " with the textures that it uses";
  text = "<br><small>" + text + "</small>";
  if (weight.files.size() < 2) return text;
  text += fmt::format("<details><summary>{} files</summary>", weight.files.size());
  for (const auto& [file, size] : weight.files)
    text += fmt::format("<small>{}, {}</small><br>", escaped(file.substr(1)), sizeText(size));
  return text + "</details>";
}

std::string totalsOf(std::span<const Weight> weights) {
  std::map<std::string_view, std::pair<size_t, size_t>> byType;  // bytes and assets
  std::set<std::string_view> counted;
  size_t total = 0;
  for (const Weight& weight : weights) {
    ++byType[weight.type].second;
    for (const auto& [file, size] : std::span(weight.files).first(weight.ownFiles)) {
      if (!counted.insert(file).second) continue;
      byType[weight.type].first += size;
      total += size;
    }
  }
  std::vector<std::pair<std::string_view, std::pair<size_t, size_t>>> types(byType.begin(), byType.end());
  std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second; });
  std::string html = fmt::format("<p>{} assets ship as {} files of {}.</p>\n<h2>By type</h2>\n<table>\n",
                                 weights.size(), counted.size(), sizeText(total));
  html += R"(<tr><th>type<th class="number">assets<th class="number">ships<th>)";
  for (const auto& [type, sums] : types)
    html +=
        fmt::format("\n<tr><td>{}<td class=\"number\">{}{}", escaped(type), sums.second, shareCells(sums.first, total));
  return html + "\n</table>\n";
}

}  // namespace

bool isSizeReport(ByteView file) { return asText(file).starts_with(kOpening); }

std::string renderSizeReport(const Project& project, std::span<const Weight> weights, const Report& build) {
  std::vector<const Weight*> order;
  std::map<std::string, std::string> messages;  // by asset
  for (const Weight& weight : weights) {
    if (weight.files.empty()) continue;  // It ships only inside another asset.
    order.push_back(&weight);
    messages[weight.name()];
  }
  std::ranges::stable_sort(order, std::greater(), &Weight::ownBytes);
  std::vector<Look> looks(order.size());
  parallelFor(std::min(order.size(), kMaxOpened), [&](size_t i) { looks[i] = lookAt(project, *order[i]); });

  std::string general;
  for (const Message& message : build.messages()) {
    const auto row = messages.find(message.file);
    if (row != messages.end()) row->second += messageHtml(message, false);
    if (row == messages.end() || message.severity == Severity::Error) general += messageHtml(message, true) + '\n';
  }
  std::string html = fmt::format("{0}{1}<title>{2}: what ships</title>\n<h1>{2}: what ships</h1>\n", kOpening, kHead,
                                 escaped(project.root.filename().text()));
  html += totalsOf(weights);
  if (!general.empty()) html += "<h2>Findings</h2>\n" + general;
  html += "<h2>Assets, largest first</h2>\n";
  if (order.size() > kMaxOpened)
    html += fmt::format("<p>The first {} have thumbnails and the doctor's findings.</p>\n", kMaxOpened);
  html += R"(<table id="assets"><tr><th><th>asset<th class="number">source<th class="number">ships<th>)";
  for (size_t i = 0; i < order.size(); ++i) {
    const Weight& weight = *order[i];
    html += fmt::format("\n<tr><td class=\"picture\">{}<td><b>{}</b>{}{}", looks[i].picture, escaped(weight.name()),
                        detailsOf(weight), messages[weight.name()]);
    html += findingsHtml(looks[i].findings);
    html += "<td class=\"number\">" + sizeText(weight.sourceBytes) + shareCells(weight.ownBytes, order[0]->ownBytes);
  }
  return html + "\n</table>\n</html>\n";
}

}  // namespace smelt
