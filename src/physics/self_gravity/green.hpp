// The potential that a sheet of mass on the mesh's sides makes on those sides, in empty space.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "mesh/mesh_spec.hpp"
#include "physics/self_gravity/params.hpp"
#include "physics/self_gravity/wall_lattice.hpp"

namespace tumult {

struct WallLattice {
  // It is as fine as the root level, or coarser by whole factors until it has few enough points.
  WallLattice(const MeshSpec& mesh, const GravitySides& sides, int most_points);

  std::array<LatticeAxis, 3> axes;
  std::array<std::optional<WallPoints>, 6> walls;  // by side
  int size = 0;
  bool is_thinned = false;

 private:
  void number_points(const GravitySides& sides);
};

// The rows of the matrix are stored in bands of so many, each column by column.
inline constexpr int green_band = 8;

// The potential at each point for a unit of 4 pi G times mass in each patch, with its images in
// the periodic and Neumann sides.
std::vector<double> green_matrix(const MeshSpec& mesh, const WallLattice& lattice);

}  // namespace tumult
