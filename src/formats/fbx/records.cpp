#include "formats/fbx/records.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include <fmt/core.h>
#include <libdeflate.h>

#include "core/error.h"
#include "core/limits.h"
#include "formats/fbx/text_numbers.h"

namespace smelt::fbx {
namespace {

template <class To, class From>
To convertNumber(From number) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return std::abs(number) < static_cast<From>(std::numeric_limits<To>::max()) ? static_cast<To>(number) : 0;
  } else {
    return static_cast<To>(number);
  }
}

template <class T>
T numberOf(const Value& value) {
  return value.type == Value::Type::Real ? convertNumber<T>(value.real) : convertNumber<T>(value.integer);
}

template <class Stored, class T>
void convertAll(const char* bytes, bool bigEndian, std::vector<T>& out) {
  for (T& number : out) {
    std::array<char, sizeof(Stored)> raw;
    std::memcpy(raw.data(), bytes, raw.size());
    if (bigEndian) std::ranges::reverse(raw);
    number = convertNumber<T>(std::bit_cast<Stored>(raw));
    bytes += raw.size();
  }
}

std::unique_ptr<char[]> inflate(const Value& array, std::string_view name) {
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const size_t size = array.count * elementSize(array.element);
  auto bytes = std::make_unique_for_overwrite<char[]>(size);
  const libdeflate_result result = libdeflate_zlib_decompress(decompressor.get(), array.bytes.data(),
                                                              array.bytes.size(), bytes.get(), size, nullptr);
  if (result == LIBDEFLATE_BAD_DATA) {
    throw Error("fbx.corrupt", fmt::format("the compressed data of \"{}\" is damaged", name));
  }
  if (result != LIBDEFLATE_SUCCESS) {
    throw Error("fbx.array-length", fmt::format("\"{}\" claims {} numbers, but its compressed data holds {}", name,
                                                array.count, result == LIBDEFLATE_SHORT_OUTPUT ? "fewer" : "more"));
  }
  return bytes;
}

template <class T>
std::vector<T> binaryNumbers(const Value& array, std::string_view name) {
  if (array.count == 0) return {};
  const std::unique_ptr<char[]> inflated = array.deflated ? inflate(array, name) : nullptr;
  const char* bytes = inflated ? inflated.get() : array.bytes.data();
  std::vector<T> out(array.count);
  switch (array.element) {
    case 'i': convertAll<int32_t>(bytes, array.bigEndian, out); break;
    case 'l': convertAll<int64_t>(bytes, array.bigEndian, out); break;
    case 'f': convertAll<float>(bytes, array.bigEndian, out); break;
    case 'd': convertAll<double>(bytes, array.bigEndian, out); break;
    default: convertAll<uint8_t>(bytes, false, out); break;
  }
  return out;
}

template <class T>
std::vector<T> textNumbers(const Value& array, std::string_view name) {
  std::vector<T> out;
  out.reserve(array.count);
  std::string_view rest = array.bytes;
  for (skipSeparators(rest); !rest.empty(); skipSeparators(rest)) {
    Value number;
    if (!takeNumber(rest, number)) {
      throw Error("fbx.syntax",
                  fmt::format("\"{}\" holds something that is no number after {} numbers", name, out.size()));
    }
    out.push_back(numberOf<T>(number));
  }
  if (out.size() != array.count) {
    throw Error("fbx.array-length",
                fmt::format("\"{}\" claims {} numbers, but holds {}", name, array.count, out.size()));
  }
  return out;
}

}  // namespace

int64_t Value::toInteger() const { return numberOf<int64_t>(*this); }

const Record& Record::operator[](std::string_view childName) const {
  static const Record kNone;
  const auto found = std::ranges::find(children, childName, &Record::name);
  return found == children.end() ? kNone : *found;
}

std::string_view Record::text(size_t index) const {
  return index < values.size() && values[index].type == Value::Type::Text ? values[index].bytes : std::string_view();
}

double Record::real(size_t index, double fallback) const {
  return index < values.size() && values[index].isNumber() ? values[index].toReal() : fallback;
}

int64_t Record::integer(size_t index, int64_t fallback) const {
  return index < values.size() && values[index].isNumber() ? values[index].toInteger() : fallback;
}

template <class T>
std::vector<T> Record::numbers() const {
  if (values.empty()) return {};
  if (values[0].type == Value::Type::BinaryArray) return binaryNumbers<T>(values[0], name);
  if (values[0].type == Value::Type::TextArray) return textNumbers<T>(values[0], name);
  std::vector<T> out;
  out.reserve(values.size());
  for (const Value& value : values) {
    if (value.isNumber()) out.push_back(numberOf<T>(value));
  }
  return out;
}

template std::vector<float> Record::numbers() const;
template std::vector<double> Record::numbers() const;
template std::vector<int32_t> Record::numbers() const;
template std::vector<int64_t> Record::numbers() const;

size_t elementSize(char element) {
  switch (element) {
    case 'b':
    case 'c': return 1;
    case 'i':
    case 'f': return 4;
    case 'l':
    case 'd': return 8;
    default: return 0;
  }
}

void checkVersion(int64_t version) {
  if (version >= 6000 && version < 8000) return;
  throw Error("fbx.version", fmt::format("this is FBX version {}; smelt reads 6100 to 7700", version),
              "Export it again as FBX 2014 to 2020.");
}

void checkNesting(size_t depth) {
  if (depth > limits::kNesting) {
    throw Error("fbx.too-deep", fmt::format("records nest more than {} deep", limits::kNesting));
  }
}

}  // namespace smelt::fbx
