#include "core/glob.h"

#include <fnmatch.h>

#include <random>

#include <gtest/gtest.h>

namespace smelt {
namespace {

TEST(Wildcard, AgreesWithTheSystemsOnRandomPatterns) {
  std::mt19937 random(1);
  const auto pick = [&](const std::vector<std::string>& parts) {
    std::string text;
    for (size_t count = random() % 6; count > 0; --count) text += parts[random() % parts.size()];
    return text;
  };
  for (int round = 0; round < 20000; ++round) {
    const std::string pattern = pick({"a", "b", "*", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "\\*", "-"});
    const std::string name = pick({"a", "b", "c", "*", "]", "-"});
    ASSERT_EQ(matchesWildcard(pattern, name), fnmatch(pattern.c_str(), name.c_str(), 0) == 0) << pattern << ' ' << name;
  }
}

TEST(Wildcard, GoesByCharactersAndNotBytes) {
  EXPECT_TRUE(matchesWildcard("?.png", "樹.png"));
  EXPECT_TRUE(matchesWildcard("[а-я]*", "дерево"));
  EXPECT_FALSE(matchesWildcard("??.png", "é.png"));
}

}  // namespace
}  // namespace smelt
