// An initial state, and how it gets onto the mesh.
#pragma once

#include <functional>

#include "physics/common/fluid.hpp"
#include "physics/common/state.hpp"
#include "physics/setup/initial_field.hpp"

namespace tumult {

// The state of one block's cells. All starts at zero.
struct BlockState {
  // A closed state also has what the closure would find, as means over the volume of each cell.
  enum Extent { unclosed, closed };
  BlockState(const Fluid& of, const Fields& fields, int cell_count, Extent extent = unclosed);

  // By component and then cell, with x fastest. It is empty for an id that is not in `ids`.
  const std::vector<double>& values(Field field, int id = 0) const;

  struct Given {
    const StateLayout::Declared* declared;
    int components;
    bool sparse;
    std::vector<std::vector<double>> by_id;
  };

  int cells;
  IdSet ids;
  std::vector<Given> variables;
  const Materials* materials;
  std::vector<double> modulus;  // empty unless the state is closed
};

// One cell of that, to which things are added.
struct CellState {
  BlockState& block;
  int cell;

  // Matter that takes this fraction of the cell.
  void add(const PureMatter& matter, double fraction) const;
  void add(int id, const MaterialState& state, double fraction,
           const Position& velocity = {}) const {
    add({id, state, velocity}, fraction);
  }
};

struct Problem {
  std::function<void(const Shape&, const Geometry&, BlockState&)> fill;  // may throw an InputError
  bool on_any_thread = true;
  InitialField field{};
};

// From the state at each cell's centre.
Problem pointwise(const std::function<void(const Position&, CellState)>& state_at);

BlockState sample_block(const Problem& problem, const Fluid& fluid, const Mesh& mesh,
                        const Geometry& geometry);

// Arranges the mesh on the tree, and fills it.
void generate(Mesh& mesh, const std::vector<Location>& leaves, const Fluid& fluid,
              const Problem& problem);

}  // namespace tumult
