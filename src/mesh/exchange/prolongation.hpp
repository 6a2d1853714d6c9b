// Filling fine points from a block's coarse part.
#pragma once

#include <functional>

#include "mesh/exchange/job_list.hpp"
#include "mesh/exchange/moves.hpp"

namespace tumult {

// Its loops are over the coarse points.
using ProlongList = JobList<Prolong>;

// Prolongs those of the fields that have no operator of their own.
void apply_prolongs(const ProlongList& list, const Shape& shape, const FieldList& fields,
                    const Pack& pack);

// A package's own operator. It is called whenever `field` is prolonged, and may fill others too.
struct ProlongationHook {
  Field field;
  std::function<void(const Shape&, const ProlongList&, const Pack&)> apply;
};

// body(child, side) for the children of a coarse cell. `side` is -1 or 1 along each used axis, less
// its mean by volume, so that a slope times it adds nothing to the total.
template <class Body>
TUMULT_INLINE void for_each_child(const Shape& shape, const Radial& radial, const Int3& parent,
                                  const Body& body) {
  const Real lean = radial.power == 0 ? 0 : radial.lean(2 * parent.x);
  for_each_point({{}, Int3{1, 1, 1} + shape.used()}, [&](const Int3& half) {
    const Int3 side = 2 * half - shape.used();
    body(2 * parent + half, Real3{static_cast<Real>(side.x) - lean, static_cast<Real>(side.y),
                                  static_cast<Real>(side.z)});
  });
}

}  // namespace tumult
