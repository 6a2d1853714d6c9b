// What a deck says about the processes in a plasma.
#pragma once

#include <optional>

#include "matter/collisions.hpp"
#include "solvers/solver_keys.hpp"

namespace tumult {

struct Conductor {
  enum Law { arithmetic, harmonic, by_electrons, lee_more, wide_range, braginskii, power_law };

  bool on;
  Law law;
  double coefficient, temperature_power, density_power;  // of the power law
  double limiter;                                        // 0 is none
  bool in_quadrature = false;                            // Larsen's form of the limiter

  bool varies() const { return law != power_law || temperature_power != 0 || limiter > 0; }
};

struct Exchange {
  enum Law { landau_spitzer, constant_time, constant_coupling };

  bool on;
  Law law;
  double constant;
};

struct Viscosity {
  bool on, constant;
  double shear, bulk;
};

// All that kernels need.
struct PlasmaRules {
  Collisions::Rules collisions;
  Exchange exchange;
  Conductor electrons, ions;
  Viscosity viscosity;
  double coldest;
};

struct PlasmaParams {
  PlasmaRules rules;
  std::optional<bool> entropy;
  bool explicit_step;
  double change;  // of a temperature in a step
  std::optional<double> temperature_scale;
  SolverParams solver;
};

PlasmaParams read_plasma(Reader& reader, double least_temperature);

}  // namespace tumult
