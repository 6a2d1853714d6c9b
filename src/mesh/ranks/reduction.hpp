// Many maxima and sums over the ranks, in one collective.
#pragma once

#include <vector>

#include "mesh/ranks/ranks.hpp"

namespace tumult::ranks {

// All ranks add the same entries in the same order. Each must stay where it is until `run`.
class Reduction {
 public:
  void add(std::span<std::int64_t> values, Combine how) {
    for (std::int64_t& value : count() > 1 ? values : values.first(0)) add(value, how);
  }
  void add(std::int64_t& value, Combine how) {
    places_.push_back(&value);
    terms_.push_back({0, how});
  }

  // Replaces each entry by its result, and forgets it. Without entries, no rank is waited for.
  void run() {
    for (std::size_t n = 0; n < terms_.size(); ++n) terms_[n].value = *places_[n];
    if (!terms_.empty()) combine(terms_);
    for (std::size_t n = 0; n < terms_.size(); ++n) *places_[n] = terms_[n].value;
    places_.clear();
    terms_.clear();
  }

 private:
  std::vector<std::int64_t*> places_;
  std::vector<Term> terms_;
};

}  // namespace tumult::ranks
