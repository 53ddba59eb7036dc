#include "packs/unreal/formula.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

#include "platform/parallel.h"

namespace smelt::unreal {
namespace {

using Operation = Graph::Node;
using Scanline = std::vector<glm::vec4>;

constexpr size_t kMaxSteps = 256;
constexpr size_t kMaxProductVisits = 64;
// A texture that repeats more often than this within the baked one would only alias.
constexpr float kMostRepeats = 4;

bool isTexture(const Operation& step) { return step.op == Graph::Op::Value && step.term.kind == Term::Kind::Texture; }

int widthOf(std::span<const Operation> steps, Graph::Link link) {
  return link.node < 0 ? 1 : link.mask ? std::popcount(link.mask) : steps[link.node].width;
}

// The channels that a mask takes move to the front, and a lone one fills them all, as a scalar does.
glm::ivec4 swizzleOf(uint8_t mask) {
  if (std::has_single_bit(mask)) return glm::ivec4(std::countr_zero(mask));
  glm::ivec4 from(0, 1, 2, 3);
  for (int channel = 0, taken = 0; channel < 4; ++channel) {
    if (mask >> channel & 1) from[taken++] = channel;
  }
  return from;
}

glm::vec4 applyStep(Graph::Op op, const std::array<glm::vec4, 3>& in, int firstWidth) {
  const auto& [a, b, c] = in;
  glm::vec4 out = a;
  switch (op) {
    case Graph::Op::Add: return a + b;
    case Graph::Op::Subtract: return a - b;
    case Graph::Op::Multiply: return a * b;
    case Graph::Op::Divide: return a / b;
    case Graph::Op::Min: return glm::min(a, b);
    case Graph::Op::Max: return glm::max(a, b);
    case Graph::Op::Lerp: return a + (b - a) * c;
    case Graph::Op::Clamp: return glm::min(glm::max(a, b), c);
    case Graph::Op::Abs: return glm::abs(a);
    case Graph::Op::Desaturate: return a + (0.3f * a.r + 0.59f * a.g + 0.11f * a.b - a) * b;
    case Graph::Op::Power:
      for (int k = 0; k < std::max(firstWidth, 1); ++k) out[k] = a[k] > 0 ? std::pow(a[k], b[k]) : 0;
      return firstWidth == 1 ? glm::vec4(out.x) : out;
    case Graph::Op::Append:
      for (int k = firstWidth; k < 4; ++k) out[k] = b[k - firstWidth];
      return out;
    default: return out;
  }
}

// Runs the steps on `count` values at once. `fill` gives those of each step that has no inputs.
Scanline runSteps(std::span<const Operation> steps, size_t count, const std::function<void(size_t, Scanline&)>& fill) {
  std::vector<Scanline> rows(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    const Operation& step = steps[i];
    rows[i].assign(count, step.term.value);
    if (step.op == Graph::Op::Value || step.op == Graph::Op::Coordinates) {
      fill(i, rows[i]);
      continue;
    }
    const std::array swizzles{swizzleOf(step.inputs[0].mask), swizzleOf(step.inputs[1].mask),
                              swizzleOf(step.inputs[2].mask)};
    const int firstWidth = widthOf(steps, step.inputs[0]);
    for (size_t x = 0; x < count; ++x) {
      std::array<glm::vec4, 3> in{};
      for (size_t pin = 0; pin < in.size() && step.inputs[pin].node >= 0; ++pin) {
        const glm::vec4& value = rows[step.inputs[pin].node][x];
        in[pin] = {value[swizzles[pin].x], value[swizzles[pin].y], value[swizzles[pin].z], value[swizzles[pin].w]};
      }
      rows[i][x] = applyStep(step.op, in, firstWidth);
    }
  }
  return std::move(rows.back());
}

class Resolver {
 public:
  Resolver(const Graph& graph, const std::function<void(Term&)>& settle, bool forCoordinates)
      : graph_(graph), settle_(settle), forCoordinates_(forCoordinates) {}

  std::optional<Formula> resolve(Graph::Link output) {
    if (!add(output)) return std::nullopt;
    formula_.steps.push_back({Graph::Op::Pass, {}, widthOf(formula_.steps, output), {output}});
    return std::move(formula_);
  }

 private:
  // Adds the node and what it needs, and points the link at its step.
  bool add(Graph::Link& link) {
    if (const auto known = places_.find(link.node); known != places_.end()) {
      link.node = known->second;
      return true;
    }
    Operation step = graph_.nodes[link.node];
    if (step.op == Graph::Op::Unknown || ++visited_ > kMaxSteps) return false;
    if (forCoordinates_ ? isTexture(step) : step.op == Graph::Op::Coordinates) return false;
    if (step.op == Graph::Op::Value || step.op == Graph::Op::Switch) settle_(step.term);
    if (step.op == Graph::Op::Switch)
      step = {.op = Graph::Op::Pass, .inputs = {step.inputs[step.term.value.x != 0 ? 0 : 1]}};
    if (step.op == Graph::Op::Value) {
      if (const Graph::Link uv = std::exchange(step.inputs[0], {}); uv.node >= 0 && isTexture(step))
        place(step.term, uv);
    }
    for (Graph::Link& input : step.inputs) {
      if (input.node < 0) continue;
      if (!add(input)) return false;
      step.width = std::max(step.width, widthOf(formula_.steps, input));
    }
    if (step.op == Graph::Op::Append)
      step.width = std::min(4, widthOf(formula_.steps, step.inputs[0]) + widthOf(formula_.steps, step.inputs[1]));
    link.node = places_[link.node] = static_cast<int>(formula_.steps.size());
    formula_.steps.push_back(std::move(step));
    return true;
  }

  // The coordinates are a tiling if they leave the origin alone, and scale two other points alike.
  void place(Term& texture, Graph::Link coordinates) {
    const std::optional<Formula> uv = Resolver(graph_, settle_, true).resolve(coordinates);
    const Scanline probes{{0, 0, 0, 0}, {1, 1, 0, 0}, {2, 4, 0, 0}};
    uint32_t set = texture.uvSet;
    const Scanline at = !uv ? probes : runSteps(uv->steps, probes.size(), [&](size_t i, Scanline& row) {
      const Operation& step = uv->steps[i];
      if (step.op != Graph::Op::Coordinates) return;
      set = step.term.uvSet;
      for (size_t k = 0; k < row.size(); ++k) row[k] = probes[k] * glm::vec4(step.term.tiling, 0, 0);
    });
    const glm::vec2 tiling(at[1]);
    if (!uv || glm::vec2(at[0]) != glm::vec2(0) || glm::vec2(at[2]) != tiling * glm::vec2(2, 4) ||
        !std::isnormal(tiling.x * tiling.y)) {
      formula_.hasOddCoordinates = true;
      return;
    }
    texture.uvSet = set;
    texture.tiling = tiling;
  }

  const Graph& graph_;
  const std::function<void(Term&)>& settle_;
  bool forCoordinates_;
  Formula formula_;
  std::map<int, int> places_;
  size_t visited_ = 0;
};

bool addFactors(const Formula& formula, Graph::Link link, std::vector<Term>& factors, size_t& visits) {
  const Operation& step = formula.steps[link.node];
  const size_t first = factors.size();
  if (++visits > kMaxProductVisits ||
      (step.op != Graph::Op::Value && step.op != Graph::Op::Pass && step.op != Graph::Op::Multiply))
    return false;
  if (step.op == Graph::Op::Value) factors.push_back(step.term);
  for (const Graph::Link& input : step.inputs) {
    if (input.node >= 0 && !addFactors(formula, input, factors, visits)) return false;
  }
  for (Term& term : std::span(factors).subspan(first)) {
    if (!term.channel && std::has_single_bit(link.mask)) term.channel = std::countr_zero(link.mask);
  }
  return true;
}

// One texture step of a formula, as it lies in the baked image.
class TexelReader {
 public:
  TexelReader(const FormulaSource& source, const Term& texture, const Term& frame)
      : image_(source.image), repeats_(texture.tiling / frame.tiling) {
    for (size_t level = 0; level < levels_.size(); ++level) {
      const glm::vec3 stored(static_cast<float>(level) / 255);
      levels_[level] = source.isSrgb ? glm::convertSRGBToLinear(stored).x : stored.x;
    }
    const bool fits = texture.uvSet == frame.uvSet && repeats_ == glm::round(repeats_) &&
                      std::min(repeats_.x, repeats_.y) >= 1 && std::max(repeats_.x, repeats_.y) <= kMostRepeats;
    if (fits) return;
    glm::dvec4 sum(0);
    for (size_t pixel = 0; pixel < image_.pixelCount(); ++pixel) sum += texelAt(pixel);
    mean_ = sum / static_cast<double>(image_.pixelCount());
  }

  glm::ivec2 size() const { return mean_ ? glm::ivec2(1) : glm::ivec2(image_.width, image_.height); }

  void fill(Scanline& row, size_t y, size_t height) const {
    if (mean_) return row.assign(row.size(), *mean_);
    const auto nearest = [](uint64_t at, uint64_t count, float repeats, uint64_t side) {
      return static_cast<size_t>((2 * at + 1) * static_cast<uint64_t>(repeats) * side / (2 * count) % side);
    };
    const size_t start = nearest(y, height, repeats_.y, image_.height) * image_.width;
    for (size_t x = 0; x < row.size(); ++x) row[x] = texelAt(start + nearest(x, row.size(), repeats_.x, image_.width));
  }

 private:
  glm::vec4 texelAt(size_t pixel) const {
    const uint8_t* texel = &image_.pixels[pixel * Image::kPixelBytes];
    return {levels_[texel[0]], levels_[texel[1]], levels_[texel[2]], static_cast<float>(texel[3]) / 255};
  }

  const Image& image_;
  glm::vec2 repeats_;
  std::array<float, 256> levels_{};
  std::optional<glm::vec4> mean_;
};

}  // namespace

std::vector<Term> Formula::textures() const {
  std::vector<Term> all;
  for (const Operation& step : steps) {
    if (isTexture(step)) all.push_back(step.term);
  }
  return all;
}

bool Formula::usesVertexColors() const {
  return std::ranges::any_of(steps, [](const Operation& step) { return step.term.kind == Term::Kind::VertexColor; });
}

std::optional<Formula> formulaOf(const Graph& graph, Graph::Link output, const std::function<void(Term&)>& settle) {
  return Resolver(graph, settle, false).resolve(output);
}

std::optional<std::vector<Term>> productOf(const Formula& formula) {
  std::vector<Term> factors;
  size_t visits = 0;
  if (!addFactors(formula, {static_cast<int>(formula.steps.size() - 1)}, factors, visits)) return std::nullopt;
  return factors;
}

glm::vec4 evaluate(const Formula& formula) {
  const glm::vec4 value = runSteps(formula.steps, 1, [](size_t, Scanline&) {})[0];
  return glm::mix(value, glm::vec4(0), glm::isnan(value));
}

Image bakeFormula(const Formula& formula, const Term& frame, const std::map<std::string, FormulaSource>& sources,
                  bool toSrgb) {
  constexpr size_t kLevels = 1 << 14;  // enough for the darkest step of sRGB
  Bytes encoded(kLevels + 1);
  for (size_t level = 0; level <= kLevels; ++level) {
    const glm::vec3 linear(static_cast<float>(level) / kLevels);
    encoded[level] =
        static_cast<uint8_t>(std::lround(255 * (toSrgb ? glm::convertLinearToSRGB(linear, 2.4f) : linear).x));
  }
  std::map<size_t, TexelReader> readers;
  glm::ivec2 size(1);
  for (size_t i = 0; i < formula.steps.size(); ++i) {
    const Term& term = formula.steps[i].term;
    if (isTexture(formula.steps[i]))
      size = glm::max(size, readers.try_emplace(i, sources.at(term.texture), term, frame).first->second.size());
  }
  Image image = Image::blank(size.x, size.y);
  parallelFor(size.y, [&](size_t y) {
    const Scanline row = runSteps(formula.steps, size.x, [&](size_t step, Scanline& values) {
      if (const auto reader = readers.find(step); reader != readers.end()) reader->second.fill(values, y, size.y);
    });
    uint8_t* pixel = &image.pixels[y * size.x * Image::kPixelBytes];
    for (const glm::vec4& value : row) {
      for (int k = 0; k < 3; ++k)
        *pixel++ = encoded[value[k] > 0 ? std::lround(std::min(value[k], 1.0f) * kLevels) : 0];
      *pixel++ = 255;
    }
  });
  return image;
}

}  // namespace smelt::unreal
