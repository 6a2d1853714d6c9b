// Solves the system of level.hpp on the whole mesh: BiCGSTAB, preconditioned by a V-cycle.
//
// Fill finest()'s terms and conductances, which must agree across sides(); call prepare(); fill its
// right side; and solve(). Only dot products, and with several ranks messages, reach the host.
#pragma once

#include <deque>

#include "mesh/mesh.hpp"
#include "solvers/graph_level.hpp"
#include "solvers/solver_keys.hpp"

namespace tumult {

class Solver {
 public:
  Solver(const SolverParams& params, int components) : params_(params), components_(components) {}

  // The values that it keeps for each cell, on all levels.
  static int work_size(int components, int dimensions) {
    const int on_a_level = (components > 1 ? 6 : 4) + dimensions, thinning = 1 << dimensions;
    return components * (5 + ceil_div(on_a_level * thinning, thinning - 1));
  }

  // Call after each change to the mesh, whose fields must have a `work_size`.
  void set_mesh(const Mesh& mesh);

  const BlockLevel& finest() const { return blocks_.front(); }
  const Grid& grid() const { return finest().grid(); }
  Sides& sides() { return sides_; }
  Summation& sum() { return sum_; }
  double norm(const Values& values);

  void prepare();

  struct Outcome {
    int iterations = 0, cycles = 0;
    double residual = 0;  // its norm
    bool converged = false;
  };
  // Until the residual's norm is at most `target`. The right side is used up.
  Outcome solve(double target);
  const Values& solution() const { return solution_; }

 private:
  void precondition(const Values& right);
  void cycle(std::size_t depth, const Values& right);
  void smooth(Level& level, const Values& right, int sweeps, bool from_zero) const;

  SolverParams params_;
  int components_;
  Array<int> places_;  // of each block among this rank's, along the curve
  int first_id_ = 0;
  Sides sides_;
  Summation sum_;
  std::deque<BlockLevel> blocks_;  // the last only hands its cells to the first graph
  std::deque<GraphLevel> graphs_;
  std::vector<Level*> levels_;
  GridArray solution_, shadow_, direction_, image_, product_;
};

}  // namespace tumult
