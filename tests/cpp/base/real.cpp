#include "base/real.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cstring>
#include <vector>

namespace tumult {
namespace {

TEST(OrderedKey, SortsAsNumbersDoAndLosesNoBit) {
  const std::array ascending{-infinity, -DBL_MAX, -1 - DBL_EPSILON, -1.0,    -DBL_TRUE_MIN,
                             -0.0,      0.0,      DBL_TRUE_MIN,     DBL_MIN, 1.0,
                             DBL_MAX,   infinity};
  std::int64_t previous = INT64_MIN;
  for (const double value : ascending) {
    const std::int64_t key = ordered_key(value);
    EXPECT_GT(key, previous) << value;
    EXPECT_EQ(std::bit_cast<std::uint64_t>(from_ordered_key(key)),
              std::bit_cast<std::uint64_t>(value));
    previous = key;
  }
}

TEST(Minmod, TakesTheSmallerOfLikeSigns) {
  EXPECT_EQ(minmod(2, 3), 2);
  EXPECT_EQ(minmod(-3, -2), -2);
  EXPECT_EQ(minmod(-2, 3), 0);
  EXPECT_EQ(minmod(2, -3), 0);
}

[[gnu::noinline]] void write_constants(double* to) {
  const double four[] = {1, 1, 0, 0}, eight[] = {1, 1, 1, 1, 1, 1, 0, 0};
  std::memcpy(to, four, sizeof four);
  std::memcpy(to + 4, eight, sizeof eight);
}

// cmake/Compiler.cmake says how a compiler can get this wrong.
TEST(Compiler, KeepsTheZerosAtTheEndOfAConstant) {
  std::vector<double> values(12, -1);
  write_constants(values.data());
  EXPECT_EQ(std::ranges::count(values, 0), 4);
}

}  // namespace
}  // namespace tumult
