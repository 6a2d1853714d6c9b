#pragma once

#include <optional>
#include <string>

#include "deck/reader.hpp"
#include "mesh/mesh_spec.hpp"
#include "package/columns.hpp"

namespace tumult {

struct DriveParams {
  int side;
  std::string block;
  bool is_piston;
  Columns history;  // the time, and the pressure or the velocity into the domain
  double start;     // the surface's first coordinate
  double far;       // the coordinate of the opposite side
  double max_mass_error;
};

// Empty if the side has no drive, or if its keys are wrong.
std::optional<DriveParams> read_drive(Reader& reader, const MeshSpec& mesh, int side);

}  // namespace tumult
