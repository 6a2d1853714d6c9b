// A maximum over the whole mesh, for files that launch kernels.
#pragma once

#include "exec/loops.hpp"
#include "mesh/mesh.hpp"

namespace tumult {

// The largest that measure(block, cell) gives on any rank. It is never negative.
template <class Measure>
struct Largest {
  Measure measure;
  Tally* result;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner_tally(cells, Max<Tally>(), result,
                [&](auto at) { return ordered_key(measure(b, at.ijk)); });
  }
};

template <class Measure>
double largest(const Mesh& mesh, const char* label, const Measure& measure) {
  mesh.tallies().assign(std::vector<Tally>{0});
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer(label, mesh.space(blocks.all),
                          Largest<Measure>{measure, mesh.tallies().data()});
  return from_ordered_key(ranks::combined(mesh.tallies().to_vector()[0], ranks::Combine::max));
}

}  // namespace tumult
