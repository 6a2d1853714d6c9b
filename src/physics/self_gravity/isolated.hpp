// The potential on isolated sides, by the method of James (1977).
//
// A potential that is 0 on the sides, and 0 beyond them, is that of the matter together with a
// negative sheet of mass on the sides. So there, the matter alone has the potential of the opposite
// sheet. Unlike a series of multipoles, this holds however close to a side the matter is.
#pragma once

#include "exec/reducers.hpp"
#include "physics/self_gravity/green.hpp"
#include "solvers/grid_view.hpp"

namespace tumult {

class IsolatedSides {
 public:
  IsolatedSides(const MeshSpec& mesh, const SelfGravityParams& params);

  // Sets the ghosts of `potential` beyond each isolated side to its value on that side. `screened`
  // is the potential that is 0 there, and `source` is 4 pi G times the whole mass. Returns the
  // largest part of the sheet that lies in one patch, or 0 if the patches are the root's faces.
  double fill(const GridView& view, const Faces& conductance, const Values& screened, double source,
              const Values& potential);

 private:
  GravitySides sides_;
  WallLattice lattice_;
  Array<double> matrix_, sheet_, potentials_;
  Array<Tally> quanta_;
};

}  // namespace tumult
