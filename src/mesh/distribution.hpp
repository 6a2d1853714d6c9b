// Which rank owns which blocks: each has a stretch of the Morton curve.
#pragma once

#include <algorithm>
#include <vector>

namespace tumult {

class Distribution {
 public:
  Distribution() = default;

  // From the last rank down, each takes blocks until it has its share of the cost that is left.
  // With more ranks than blocks, the first ranks get none.
  Distribution(const std::vector<double>& costs, int ranks);

  int ranks() const { return static_cast<int>(first_.size()) - 1; }
  int first(int rank) const { return first_[rank]; }
  int count(int rank) const { return first_[rank + 1] - first_[rank]; }
  int owner(int id) const {
    return static_cast<int>(std::upper_bound(first_.begin(), first_.end(), id) - first_.begin()) -
           1;
  }

  // The cost of the busiest rank over the mean.
  double imbalance(const std::vector<double>& costs) const;

  bool operator==(const Distribution&) const = default;

 private:
  std::vector<int> first_{0};
};

}  // namespace tumult
