#include "base/real.hpp"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cfloat>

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

}  // namespace
}  // namespace tumult
