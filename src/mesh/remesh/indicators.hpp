// Measures of a variable on each block, on which refinement votes are based.
#pragma once

#include <vector>

#include "mesh/mesh.hpp"

namespace tumult {

// q- and q+ are the neighbours of q along an axis, and a is their mean.
enum class Indicator {
  largest,            // q
  negated_smallest,   // -q
  size,               // |q|
  difference,         // |q+ - q-| / 2
  first_derivative,   // |q+ - q-| / (2 |q|)
  second_derivative,  // |a - q| / (|a| + |q|)
};

struct Gauge {
  Indicator indicator;
  Variable variable;
  int component = 0;
  double negligible = 0;  // is added to the denominator of a derivative
};

// For each gauge and block, the greatest value over the axes, the interior and one layer of ghosts,
// which must be filled. A variable counts as zero on blocks that do not hold it.
class Measures {
 public:
  // Of these blocks of each partition.
  void take(const Mesh& mesh, std::span<const Gauge> gauges, BlockList Partition::*blocks,
            Readback& readback);

  // Once they have been read.
  double operator()(int gauge, int b) const { return from_ordered_key(read_[b * gauges_ + gauge]); }

 private:
  std::size_t gauges_ = 0;
  Array<std::int64_t> found_;
  std::vector<std::int64_t> read_;
};

}  // namespace tumult
