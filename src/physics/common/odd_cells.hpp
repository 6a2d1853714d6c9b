// Finding cells whose stored closure is doubtful.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

// One of the two is given.
struct Oddity {
  int id = -1;         // fills most of the cell, in a state beyond its fit or table
  double coldest = 0;  // the cell is no warmer than this
};

// For each block, 1 more than the number of an interior cell that is odd, or else 0.
std::vector<Tally> find_odd_cells(const Mesh& mesh, const Fluid& fluid, const Oddity& oddity);

}  // namespace tumult
