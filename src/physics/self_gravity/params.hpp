// What a deck says about self-gravity.
#pragma once

#include <array>
#include <string>

#include "base/id_set.hpp"
#include "physics/self_gravity/point_mass.hpp"

namespace tumult {

class Reader;
struct Fluid;
struct MeshSpec;

// What the potential does on a side of the mesh. An unused axis has `neumann` on both.
enum class GravitySide { periodic, neumann, zero, isolated };

struct GravitySides {
  std::array<GravitySide, 6> kinds;

  bool is(int side, GravitySide kind) const { return kinds[side] == kind; }
  // Whether the potential has a given value there.
  bool is_held(int side) const { return kinds[side] >= GravitySide::zero; }
  bool any(GravitySide kind) const;
};

struct SelfGravityParams {
  double four_pi_g;
  GravitySides sides;
  std::array<bool, 3> balanced;  // the axes along which the matter cannot push itself
  IdSet heavy;                   // the ids that make and feel gravity
  PointMass point;
  double tolerance;
  int max_iterations, boundary_points;
  double dt_safety, jeans_cells;
  bool print, timed;
};

SelfGravityParams read_self_gravity(Reader& reader, const MeshSpec& mesh, const Fluid& fluid);

// A line for the start of a run.
std::string describe(const SelfGravityParams& params, const MeshSpec& mesh);

}  // namespace tumult
