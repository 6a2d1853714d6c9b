// Values of fields at points, by limited linear interpolation. All ranks make these calls with the
// same points, and get the same answers.
#pragma once

#include <span>

#include "physics/common/fluid.hpp"

namespace tumult {

// The id of the block that holds a point; that of the nearest for one outside the mesh.
int block_at(const Mesh& mesh, const Position& point);

// Of the current state. The field must be active, and have ghosts.
std::vector<double> sample(const Mesh& mesh, const Variable& variable, int component,
                           std::span<const Position> points);

// Of any copy that has ghosts.
std::vector<Position> sample_velocity(const Mesh& mesh, const Fluid& fluid, Part copy,
                                      std::span<const Position> points);

}  // namespace tumult
