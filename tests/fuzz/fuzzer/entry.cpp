// libFuzzer's hooks. SMELT_FUZZ names the target.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>

#include "fuzz/targets.h"
#include "platform/error.h"
#include "platform/parallel.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace {

using namespace smelt;

const test::FuzzTarget* target = nullptr;

constexpr std::string_view kOddValues[] = {
    "0",    "1",     "2",     "3",          "4",           "-1",         "7",          "255",
    "256",  "65535", "65536", "2147483647", "-2147483648", "4294967295", "4294967296", "9223372036854775807",
    "0.5",  "-0.0",  "1e-40", "1e38",       "-1e38",       "1e308",      "nan",        "inf",
    "null", "true",  "\"\"",  "\"a\"",      "[]",          "{}",         "[0]",        "[[]]"};

// Where the number, string, list or object that starts at `at` ends; `at` if none starts there.
size_t endOfValue(std::string_view text, size_t at) {
  if (text[at] == '"') return std::min(text.find('"', at + 1), text.size() - 1) + 1;
  if (text[at] != '[' && text[at] != '{') return std::min(text.find_first_not_of("0123456789.-", at), text.size());
  int depth = 0;
  do {
    depth += (text[at] == '[' || text[at] == '{') - (text[at] == ']' || text[at] == '}');
  } while (++at < text.size() && depth > 0);
  return at;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  const char* name = std::getenv("SMELT_FUZZ");
  for (const test::FuzzTarget& each : test::fuzzTargets()) target = name && each.name == name ? &each : target;
  if (target) return 0;
  std::fputs("SMELT_FUZZ must name a folder of tests/fuzz/seeds\n", stderr);
  std::exit(2);
}

// tinyexr loses the planes of a tile that it fails to decompress, and nothing outside it can free them.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libtinyexr"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    runWithThreads(1, [&] { target->read({data, size}); });
  } catch (const Error&) {
  }
  return 0;
}

// Changed bytes seldom get past the syntax of JSON or YAML, so half of the changes to text swap one value for another.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(asText({data, size}));
  if (size == 0 || random() % 2 == 0 || text.find('\0') < size / 8) return LLVMFuzzerMutate(data, size, maxSize);
  size_t at = text.find_first_of(" :,[\n", random() % size);
  while (at < size - 1 && endOfValue(text, at + 1) == at + 1) at = text.find_first_of(" :,[\n", at + 1);
  if (at >= size - 1) return LLVMFuzzerMutate(data, size, maxSize);
  text.replace(at + 1, endOfValue(text, at + 1) - at - 1, kOddValues[random() % std::size(kOddValues)]);
  return std::copy_n(text.begin(), std::min(text.size(), maxSize), data) - data;
}
