// HLLD has the carbuncle of HLLC. Shear is damped on the faces that a strong shock runs through, as
// in riemann/shocks.hpp. The faces in ghosts cannot see as far, so the edges must not depend on it.
#include "physics/hydro/magnetic/ranges.hpp"
#include "physics/hydro/magnetic/stage.hpp"
#include "physics/hydro/riemann/shocks.hpp"

namespace tumult {
namespace {

struct DampShear : MagneticArguments {
  TUMULT_CALLED void damp(int b, const Int3& face, int axis) const {
    const Int3 below = face - unit(axis);
    const Mechanics l = mechanics_of(in, b, below), r = mechanics_of(in, b, face);
    const auto strength_of = [&](const Int3& cell, const Mechanics& own) {
      return shock_strength(in, b, cell, in.is_stored(b, cell) ? own.modulus : 0, shape.used(),
                            axis);
    };
    const Real strength = min(strength_of(below, l), strength_of(face, r));
    if (!(strength > 0)) return;
    const BlockView momentum = in.fluid.momentum(b), kept = solved_faces(b).element(axis);
    const Real3 left = l.inverse_density * momentum.vector(below),
                right = r.inverse_density * momentum.vector(face);
    const Real softness = sqrt(l.inverse_density / l.modulus) + sqrt(r.inverse_density / r.modulus);
    Real3 stress = (strength / softness) * (left - right);
    stress[axis] = 0;
    for (int c = 0; c < 3; ++c) kept(face, Magnetic::momentum + c) += stress[c];
    kept(face, Magnetic::energy) += 0.5_r * dot(stress, left + right);
  }

  TUMULT_INLINE bool skips(int b) const { return marks[b].steep != stamp; }

  TUMULT_INLINE void operator()(const Loop<>::Range& cells, int b) const {
    const BlockView energy = in.fluid.energy(b);
    const Int3 used = shape.used();
    const auto steep = [&](auto at) {
      const auto along = [&](int n) { return is_steep(energy, at, used * unit(n), 0); };
      return either(either(along(0), along(1)), along(2));
    };
    inner_where(cells, steep, [&](auto at) {
      for (int axis = 0; axis < shape.dimensions; ++axis) {
        damp(b, at.ijk, axis);
        if (at.ijk[axis] == shape.cells[axis] - 1) damp(b, at.ijk + unit(axis), axis);
      }
    });
  }
};

}  // namespace

void damp_shear_in_shocks(const MagneticArguments& arguments, const IndexSpace& blocks) {
  if (arguments.method.riemann == Riemann::hlld && arguments.shape.dimensions > 1)
    launch_for_some<Loop<>>("shear in shocks", blocks, DampShear{arguments});
}

}  // namespace tumult
