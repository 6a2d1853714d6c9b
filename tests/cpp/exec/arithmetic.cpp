// What the device works out must be what the host's division and square root give, to the bit.
#include "base/arithmetic.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "exec/array.hpp"
#include "exec/par_for.hpp"

namespace tumult {
namespace {

// Random mantissas, and those near either end, where rounding is hardest.
std::vector<double> arguments() {
  constexpr std::uint64_t ones = (std::uint64_t{1} << 52) - 1;
  std::mt19937_64 random(1);
  std::vector<double> values;
  for (std::uint64_t exponent = 70; exponent < 2040; ++exponent) {
    for (std::uint64_t n = 0; n < 400; ++n) {
      for (const std::uint64_t mantissa : {n, ones - n, random() & ones})
        values.push_back(std::bit_cast<double>(exponent << 52 | mantissa));
    }
  }
  return values;
}

void work_out(DeviceSpan<double> x, DeviceSpan<double> results, std::int64_t count) {
  par_for(
      "arithmetic", count, TUMULT_LAMBDA(std::int64_t n) {
        results[3 * n] = reciprocal(x[n]);
        results[3 * n + 1] = reciprocal(-x[n]);
        results[3 * n + 2] = square_root(x[n]);
      });
}

TEST(Arithmetic, IsRoundedCorrectly) {
  const std::vector<double> x = arguments();
  Array<double> given, results(3 * x.size());
  given.assign(x);
  work_out(given.span(), results.span(), std::ssize(x));
  const std::vector<double> found = results.to_vector();
  for (std::size_t n = 0; n < x.size(); ++n) {
    ASSERT_EQ(found[3 * n], 1 / x[n]) << x[n];
    ASSERT_EQ(found[3 * n + 1], -1 / x[n]) << x[n];
    ASSERT_EQ(found[3 * n + 2], std::sqrt(x[n])) << x[n];
  }
}

}  // namespace
}  // namespace tumult
