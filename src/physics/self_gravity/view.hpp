// The stored field of self-gravity, and the matter that makes it, as kernels see them.
#pragma once

#include "mesh/strips.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// The components of the field, which leaves out the point mass. The first three are the
// acceleration. The screened potential is 0 on the isolated sides, and only starts the next solve.
struct GravityState {
  enum Component { potential = 3, screened, components };
};

TUMULT_INLINE Vec3<Lanes> read_vector(const BlockView& field, const Strip& at) {
  return {read(field, at, 0), read(field, at, 1), read(field, at, 2)};
}

struct HeavyMatter {
  FluidView fluid;
  IdSet heavy;

  // Of the matter that makes and feels gravity, and of all.
  TUMULT_INLINE Lanes density(const Strip& at) const { return sum(at, fluid.ids[at.b] & heavy); }
  TUMULT_INLINE Lanes whole_density(const Strip& at) const { return sum(at, fluid.ids[at.b]); }

 private:
  TUMULT_INLINE Lanes sum(const Strip& at, IdSet ids) const {
    Lanes total = 0;
    for (const int id : ids) total += read(fluid.mass(at.b, id), at);
    return total;
  }
};

}  // namespace tumult
