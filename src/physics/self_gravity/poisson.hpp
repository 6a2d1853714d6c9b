// Solves Poisson's equation on the whole mesh, in finite volumes, and stores the acceleration.
#pragma once

#include <optional>

#include "physics/self_gravity/isolated.hpp"
#include "physics/self_gravity/view.hpp"
#include "solvers/solver.hpp"

namespace tumult {

class Poisson {
 public:
  Poisson(const SelfGravityParams& params, const Fluid& fluid, Field state)
      : params_(params),
        fluid_(fluid),
        state_(state),
        solver_({.iterations = params.max_iterations}, 1) {}

  // The values that it keeps for each cell.
  static int work_size(int dimensions) { return Solver::work_size(1, dimensions) + 7; }

  struct Outcome {
    bool converged = true;
    int iterations = 0;
    double residual = 0;  // its norm, over that of the source
    double crowding = 0;  // as IsolatedSides::fill returns it
  };

  // For the current state, whose field it sets. It starts from the potential in the copy `guess`.
  Outcome solve(const Mesh& mesh, Part guess);

  // After a solve, a kernel over `grid()` may put an amount for each cell and axis in `amounts()`.
  // `per_mass` gives their totals over the whole mass along the balanced axes, and 0 along others.
  const Grid& grid() const { return solver_.grid(); }
  const Faces& amounts() const { return amounts_; }
  Position per_mass();

 private:
  bool is_singular() const {
    return !params_.sides.any(GravitySide::isolated) && !params_.sides.any(GravitySide::zero);
  }
  void fit(const Mesh& mesh);
  void converge(const Values& potential, double tolerance, Outcome& outcome);

  SelfGravityParams params_;
  const Fluid& fluid_;
  Field state_;
  Solver solver_;
  std::optional<IsolatedSides> isolated_;
  std::int64_t generation_ = -1;
  GridArrays arrays_;
  Values volume_, mass_, potential_, screened_;
  Faces amounts_;
  double total_volume_ = 0, total_mass_ = 0;
};

}  // namespace tumult
