// Seeded random inputs for property tests.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "matter/ideal_gas.hpp"

namespace tumult {

class Property : public testing::Test {
 protected:
  static constexpr int trials = 20000;

  Real between(Real low, Real high) { return std::uniform_real_distribution(low, high)(random_); }
  Real magnitude(Real decades) { return std::pow(10.0_r, between(-decades, decades)); }
  IdealGas gas() { return IdealGas::from_gamma_cv(between(1.05_r, 3), magnitude(3)); }

 private:
  std::mt19937_64 random_{1};
};

}  // namespace tumult
