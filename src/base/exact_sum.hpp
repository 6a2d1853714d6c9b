// A sum of doubles that is exact, and so independent of the order of its terms.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tumult {

// A fixed-point accumulator that spans every double: Kulisch's long accumulator.
class ExactSum {
 public:
  void add(double term);
  double value() const;  // correctly rounded; NaN if any term was not finite

  // Adding two sums' digits element by element adds the sums; ranks combine them this way.
  std::span<std::int64_t> digits();

 private:
  void carry();

  static constexpr int digit_bits = 32;
  static constexpr int digit_count = 68;
  std::array<std::int64_t, digit_count + 1> digits_{};  // the last counts non-finite terms
  int terms_since_carry_ = 0;
};

}  // namespace tumult
