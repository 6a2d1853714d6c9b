#include "deck/values.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace tumult {
namespace {

template <class T>
std::optional<T> read(std::string_view text, const KeyRules& rules = {}) {
  T value{};
  try {
    parse_value(text, rules, value);
  } catch (const BadValue&) {
    return std::nullopt;
  }
  return value;
}

TEST(Values, AnIntegerIsAnyWholeNumberThatFits) {
  for (const char* text : {"8", "+8", "08", "8.", "8.0", "0.8e1", "8d0", "0.8D+1"})
    EXPECT_EQ(read<int>(text), 8) << text;
  EXPECT_EQ(read<int>("-2147483647"), -2147483647);
  for (const char* text : {"", "8.5", "8x", "8 8", "0x8", "2147483648", "1e99", "inf", "nan"})
    EXPECT_FALSE(read<int>(text)) << text;
}

TEST(Values, ARealIsReadWhole) {
  EXPECT_EQ(read<double>("1"), 1);
  EXPECT_EQ(read<double>("-.5"), -0.5);
  EXPECT_EQ(read<double>("1e-05"), 1e-5);
  EXPECT_EQ(read<double>("+8.6E200"), 8.6e200);
  for (const char* text : {"", "+", "1,4", "1.4.", "1e", "1d", "d1", "1d0d0", "1.5-3", "+-1", "++1",
                           "1 cm", "1e999", "inf", "nan"})
    EXPECT_FALSE(read<double>(text)) << text;
}

TEST(Values, FortransExponentGivesTheSameBits) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    const double value = std::ldexp(1.0 * random() - 2e9, static_cast<int>(random() % 1800) - 900);
    std::string text = fmt::format("{:.16e}", value);
    text[text.find('e')] = "dD"[trial % 2];
    ASSERT_EQ(read<double>(text), value) << text;
  }
  EXPECT_EQ(read<std::vector<double>>("1.25d-1, 2D0"), (std::vector{0.125, 2.0}));
  EXPECT_EQ(read<std::string>("1d0"), "1d0");
}

TEST(Values, RangesKnowTheirEnds) {
  EXPECT_TRUE(read<double>("0", {.range = {0, 1}}) && read<double>("1", {.range = {0, 1}}));
  EXPECT_FALSE(read<double>("1.0000001", {.range = {0, 1}}));
  EXPECT_FALSE(read<double>("0", {.range = positive}));
  EXPECT_EQ(read<double>("inf", {.range = or_infinite(positive)}), HUGE_VAL);
}

TEST(Values, BooleansAndChoicesTakeAnyLetterCase) {
  for (const char* text : {"true", "True", "TRUE", "1"}) EXPECT_EQ(read<bool>(text), true);
  for (const char* text : {"false", "False", "0"}) EXPECT_EQ(read<bool>(text), false);
  for (const char* text : {"", "yes", "2", "truely"}) EXPECT_FALSE(read<bool>(text).has_value());
  EXPECT_EQ(read<std::string>("idealgas", {.choices = {"IdealGas"}}), "IdealGas");
  EXPECT_FALSE(read<std::string>("ideal", {.choices = {"IdealGas"}}));
}

TEST(Values, ListsAreSplitAtCommas) {
  using List = std::vector<int>;
  EXPECT_EQ(read<List>(""), List{});
  EXPECT_EQ(read<List>("1"), List{1});
  EXPECT_EQ(read<List>("1 , 2.0,3,"), (List{1, 2, 3}));
  for (const char* text : {"1,,2", "1 2", ",1"}) EXPECT_FALSE(read<List>(text)) << text;
}

TEST(Values, QuotingEscapesWhatATerminalWouldNotShow) {
  EXPECT_EQ(in_quotes("é\x1B\xFF"), R"("é\x1b\xff")");
  EXPECT_EQ(in_quotes("1\xC2\xA0"), R"("1\xa0")");
}

}  // namespace
}  // namespace tumult
