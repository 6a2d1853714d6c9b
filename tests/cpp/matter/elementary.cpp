#include "base/elementary.hpp"

#include <gtest/gtest.h>

#include <random>

#include "matter/root.hpp"

namespace tumult {
namespace {

TEST(Elementary, AgreesWithTheStandardLibrary) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const double y = std::uniform_real_distribution(-680.0, 680.0)(random), x = std::exp(y);
    EXPECT_NEAR(portable::exp(y) / x, 1, 1e-15);
    EXPECT_NEAR(portable::log(x), std::log(x), 1e-15 * std::abs(y));
    EXPECT_NEAR(portable::cbrt(x) / std::cbrt(x), 1, 2e-15);
  }
}

TEST(RisingRoot, FindsARootAtAnyScaleWithOrWithoutASlope) {
  for (const double root : {-3e30, -1e-20, 7e-200, 1.0, 2e35}) {
    for (const double slope : {0.0, 1.0, 0.01}) {
      const auto line = [&](double x) { return Residual{x - root, slope}; };
      EXPECT_NEAR(rising_root(line, -1e40, 1e40, 5) / root, 1, 1e-12);
    }
  }
}

TEST(RisingRoot, FindsAJumpOrTheNearerEnd) {
  const auto step = [](double x) { return Residual{x < 3 ? -1.0 : 1.0, 0}; };
  EXPECT_DOUBLE_EQ(rising_root(step, 0, 10, 1), 3);
  EXPECT_DOUBLE_EQ(rising_root(step, 0, 2, 1), 2);
  EXPECT_DOUBLE_EQ(rising_root(step, 4, 10, 5), 4);
}

}  // namespace
}  // namespace tumult
