#include "deck/pattern.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/errors.hpp"

namespace tumult {
namespace {

const std::string name = "c.c.mat.volume_fraction_12_with_a_long_label";

TEST(Pattern, MatchesAsARegularExpressionDoes) {
  EXPECT_TRUE(Pattern(R"(c\.c\.(bulk|mat)\..*_\d{1,2}_.*label$)").starts(name));
  EXPECT_TRUE(Pattern(".*mat.*fraction.*").starts(name));
  EXPECT_FALSE(Pattern(".*c.*t.*x").starts(name));
  EXPECT_FALSE(Pattern("(?!.*volume)c").starts(name));
  EXPECT_FALSE(Pattern("mat").starts(name));
  EXPECT_TRUE(Pattern("mat").is_in(name));
}

TEST(Pattern, OneThatWouldNotEndIsRefused) {
  for (const char* text : {"(.*)*x", "(.|.|.)+x", "(|){60}x", "(|){60}(?!)", "(|){60}$",
                           "(?=(.*)*x)", "((){999}){99}", "((()()()()()()()()){99}.)*x"})
    EXPECT_THROW(Pattern(text).starts(name), InputError) << text;
}

// Whatever is not refused gives the answer of an unlimited search.
TEST(Pattern, RandomOnesEnd) {
  const std::array pieces{".", "c", "(", "(", ")", ")", "*", "*", "+", "|", "?", "{9}", "(?=", "x"};
  std::mt19937 draw(1);
  int answered = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (auto n = draw() % 14; n > 0; --n) text += pieces.at(draw() % pieces.size());
    try {
      const bool found = Pattern(text).is_in(name);
      EXPECT_EQ(found, std::regex_search(name, std::regex(text))) << text;
      ++answered;
    } catch (const InputError&) {
      continue;
    }
  }
  EXPECT_GT(answered, 300);
}

}  // namespace
}  // namespace tumult
