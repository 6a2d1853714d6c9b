#include "base/exact_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <vector>

namespace tumult {
namespace {

ExactSum sum_of(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) sum.add(term);
  return sum;
}

std::vector<double> random_terms(int count, int exponents, std::mt19937_64& random) {
  std::vector<double> terms(count);
  for (double& term : terms) {
    term = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random),
                      std::uniform_int_distribution(-exponents, exponents)(random));
  }
  return terms;
}

TEST(ExactSum, LosesNothingToCancellationOrOverflow) {
  EXPECT_EQ(sum_of({}).value(), 0);
  EXPECT_EQ(sum_of({1e300, 1, -1e300}).value(), 1);
  EXPECT_EQ(sum_of({0.1, 0.2, -0.3}).value(), 0x1p-55);
  EXPECT_EQ(sum_of({DBL_MAX, DBL_MAX, -DBL_MAX}).value(), DBL_MAX);
  EXPECT_EQ(sum_of({DBL_MAX, -DBL_TRUE_MIN, -DBL_MAX}).value(), -DBL_TRUE_MIN);
  EXPECT_EQ(sum_of({DBL_MIN, -DBL_TRUE_MIN}).value(), std::nextafter(DBL_MIN, 0));
  EXPECT_EQ(sum_of({-DBL_MAX, -DBL_MAX}).value(), -HUGE_VAL);
}

TEST(ExactSum, RoundsOnceToNearestEven) {
  EXPECT_EQ(sum_of({1, 0x1p-53}).value(), 1);
  EXPECT_EQ(sum_of({1, 0x1p-53, 0x1p-900}).value(), 1 + 0x1p-52);
  EXPECT_EQ(sum_of({-1, -0x1p-52, -0x1p-53, 0x1p-900}).value(), -1 - 0x1p-52);
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 10000; ++trial) {
    const std::vector<double> pair = random_terms(2, 60, random);
    ASSERT_EQ(sum_of(pair).value(), pair[0] + pair[1]);
  }
}

TEST(ExactSum, IsNanAfterATermThatIsNotFinite) {
  EXPECT_TRUE(std::isnan(sum_of({1, NAN}).value()));
  EXPECT_TRUE(std::isnan(sum_of({HUGE_VAL, -HUGE_VAL}).value()));
}

TEST(ExactSum, DependsOnNeitherOrderNorGrouping) {
  std::mt19937_64 random(2);
  for (const int exponents : {0, 40, 1000}) {
    std::vector<double> terms = random_terms(1000, exponents, random);
    const double expected = sum_of(terms).value();
    for (const double term : random_terms(1000, 1020, random))
      terms.insert(terms.end(), {term, -term});
    std::shuffle(terms.begin(), terms.end(), random);
    EXPECT_EQ(sum_of(terms).value(), expected);

    ExactSum total = sum_of({terms.begin(), terms.begin() + 777}),
             rest = sum_of({terms.begin() + 777, terms.end()});
    const auto digits = total.digits(), more = rest.digits();
    for (std::size_t d = 0; d < digits.size(); ++d) digits[d] += more[d];
    EXPECT_EQ(total.value(), expected);
  }
}

}  // namespace
}  // namespace tumult
