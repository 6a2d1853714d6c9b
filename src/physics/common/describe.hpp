// Telling the user about one cell.
#pragma once

#include <string>

#include "physics/common/fluid.hpp"

namespace tumult {

// The conserved variables of a cell, on the host.
struct CellReading {
  IdSet ids;
  std::array<Real, IdSet::capacity> masses{};
  Real density = 0, energy = 0;
  Motion motion{};
};
CellReading read_cell(const Mesh& mesh, const Fluid& fluid, Part copy, int b, const Int3& cell);

std::string describe_material(const Fluid& fluid, int id);
std::string describe_place(const Mesh& mesh, int b, const Int3& cell);
std::string describe_contents(const Fluid& fluid, const CellReading& cell);

// All ranks call these, and get the same text. It is empty if there is no such cell.
std::string describe_frozen_cell(const Mesh& mesh, const Fluid& fluid);
std::string describe_cell_out_of_range(const Mesh& mesh, const Fluid& fluid, int id);

}  // namespace tumult
