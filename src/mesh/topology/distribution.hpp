// Which rank owns which blocks: each has a stretch of the Morton curve.
#pragma once

#include <span>
#include <vector>

#include "mesh/topology/key.hpp"

namespace tumult {

// A block and the time that a step takes on it, in any unit.
struct CostedBlock {
  Location location;
  std::int64_t cost;
};

class Distribution {
 public:
  // Consecutive blocks that one rank gets.
  struct Run {
    Location start;
    int rank, count;
  };

  // The curve's cost is cut into equal parts, and a block goes to the part that holds its middle.
  // These blocks follow others of the cost `before`. With too few blocks, some ranks get none.
  static std::vector<Run> cut(std::span<const CostedBlock> blocks, std::int64_t before,
                              std::int64_t total, int ranks);

  Distribution() = default;
  Distribution(const std::vector<Run>& runs, int ranks);  // along the curve
  Distribution(std::span<const CostedBlock> all, int ranks);

  // A block's id is its place on the whole curve, which any remeshing may change.
  int first_id(int rank) const { return first_[rank]; }
  int count(int rank) const { return first_[rank + 1] - first_[rank]; }
  int total() const { return first_.back(); }

  // Of the block's low corner.
  int owner(const Location& block) const;

  // The ranks that own some of what `rank` has in another distribution.
  std::vector<int> overlapping(const Distribution& other, int rank) const;

 private:
  std::vector<Run> runs_;  // one for each rank that has blocks
  std::vector<int> first_{0};
};

}  // namespace tumult
