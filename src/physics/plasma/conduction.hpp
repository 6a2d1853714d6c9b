// Implicit conduction of heat by electrons or ions. No heat crosses a wall.
//
// A cell has one temperature towards its neighbours. If its materials are separate, that is the
// temperature of a point without heat capacity, which each material reaches by its own conduction.
#pragma once

#include "exec/reducers.hpp"
#include "physics/plasma/coefficients.hpp"
#include "solvers/solver.hpp"

namespace tumult {

struct ConductionOutcome {
  std::string failure;  // empty if it converged
  int passes = 0, iterations = 0;
  double temperature_change = 0;         // the largest, relative
  double hottest = 0, largest_gain = 0;  // of energy for each volume, or loss
};

struct ConductionStep {
  double dt;
  double temperature_scale;  // changes are relative to the temperature plus this
  double energy_scale;       // and to the temperature that this energy would give
  Part start;                // the copy that holds the state before the whole step
};

struct ConductionArrays {
  Values temperature, next;  // the iterate, and what is to follow it
  Values start;              // the energy at the start of the step
  Values halves;             // a cell's conductivity towards each of its faces
  Values ties;               // by id: how far a separate material follows the cell's temperature
};

class Conduction {
 public:
  Conduction(const SolverParams& params, const Fluid& fluid, int separate_materials)
      : params_(params),
        fluid_(fluid),
        solver_(params, 1),
        separate_materials_(separate_materials) {}

  // The values that it keeps for each cell.
  static int work_size(int dimensions, int separate_materials) {
    return Solver::work_size(1, dimensions) + 3 + 2 * dimensions + separate_materials;
  }

  // Changes the energies and the stored temperature in the current copy, and adds to `outcome`.
  void take(const Mesh& mesh, const PlasmaView& plasma, bool of_ions, const ConductionStep& step,
            ConductionOutcome& outcome);

 private:
  void fit(const Mesh& mesh);
  std::array<double, 3> read_changes();

  SolverParams params_;
  const Fluid& fluid_;
  Solver solver_;
  int separate_materials_;
  std::int64_t generation_ = -1;
  GridArrays arrays_;
  ConductionArrays views_;
  Array<Tally> changes_{std::vector<Tally>(3)};
};

// The least of width^2 over diffusivity, for whichever kinds conduct.
double diffusion_time(const Mesh& mesh, const PlasmaView& plasma);

}  // namespace tumult
