// An initial state, and how it gets onto the mesh.
#pragma once

#include <functional>

#include "physics/common/fluid.hpp"
#include "physics/common/state.hpp"

namespace tumult {

// The conserved variables of one block's cells, with x fastest. All start at zero.
struct BlockState {
  BlockState(const Fluid& of, int cell_count);

  const Fluid* fluid;
  int cells;
  IdSet ids;
  std::vector<std::vector<double>> masses, fractions;  // by id; empty for those not in `ids`
  std::vector<double> momentum, energy;
  std::vector<std::vector<double>> riders;
};

// One cell of that, to which things are added.
struct CellState {
  BlockState& block;
  int cell;

  void add_material(int id, double mass, double fraction) const;
  void add_motion(const Position& momentum, double total_energy) const;
  void add_electrons(double fraction, double energy_for_each_volume) const;  // if there are any

  // Matter that takes this fraction of the cell.
  void add(int id, const MaterialState& state, double fraction,
           const Position& velocity = {}) const;
};

struct Problem {
  std::function<void(const Shape&, const Geometry&, BlockState&)> fill;  // may throw an InputError
  bool on_any_thread = true;
};

// From the state at each cell's centre.
Problem pointwise(const std::function<void(const Position&, CellState)>& state_at);

BlockState sample_block(const Problem& problem, const Fluid& fluid, const Shape& shape,
                        const Geometry& geometry);

// Arranges the mesh on the tree, and fills it.
void generate(Mesh& mesh, Tree tree, const Fluid& fluid, const Problem& problem);

}  // namespace tumult
