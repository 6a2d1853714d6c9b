// An initial state, and how it gets onto the mesh.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "physics/common/fluid.hpp"

namespace tumult {

// Conserved variables at a point.
struct PointState {
  std::span<double> masses;  // by material; zero at first
  Position momentum{};
  double energy = 0;
};

// Sets the state at a position. Returns false if the deck gives it none. Called from many threads.
using Problem = std::function<bool(const Position&, PointState&)>;

// Arranges the mesh on the tree, and gives each cell the state at its centre.
void generate(Mesh& mesh, Tree tree, const Fluid& fluid, const Problem& problem);

// One block of a problem: the masses by material, then momentum and energy, each over all cells.
struct BlockState {
  std::vector<double> values;
  IdSet ids;
  std::optional<Position> uncovered;
};

BlockState sample_block(const Problem& problem, const Shape& shape, const Geometry& geometry,
                        int materials);

}  // namespace tumult
