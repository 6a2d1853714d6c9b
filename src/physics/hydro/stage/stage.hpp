// The fused stage reconstructs, solves the faces and updates, storing no flux. This is what its
// kernels are given, and the calls that launch them.
#pragma once

#include "mesh/update.hpp"
#include "physics/hydro/closure/closure.hpp"
#include "physics/hydro/method.hpp"

namespace tumult {

// A mass below either of these fractions of its cell is a trace.
struct TraceThresholds {
  Real mass, volume;
};

// A uniform field of gravity that reconstruction holds in balance with the pressure.
struct Hydrostatic {
  int axis;
  double acceleration;         // 0 if there is none
  double low_wall, high_wall;  // along the axis, the mirrors beyond which it points the other way

  TUMULT_INLINE bool acts_along(int along) const { return acceleration != 0 && axis == along; }
};

// Three arrays of a block, read and set together.
struct Triple {
  Real *x, *y, *z;
  Int3 strides;

  template <class Index>
  TUMULT_INLINE Real3 operator()(const Index& at) const {
    const int n = at.offset(strides);
    return {x[n], y[n], z[n]};
  }
  template <class Index>
  TUMULT_INLINE void set(const Index& at, const Real3& values) const {
    const int n = at.offset(strides);
    x[n] = values.x;
    y[n] = values.y;
    z[n] = values.z;
  }
};

struct StageArguments {
  Shape shape;
  Stage stage;
  FluidView start, out, sides;
  ClosureView in;
  DeviceSpan<const BlockInfo> info;
  Method method;
  bool specialised;  // the method has kernels for one material
  bool falls;
  Real3 kick;  // the velocity that gravity adds in the stage

  TraceThresholds thresholds;
  double mass_quantum;  // integer sums do not depend on their order
  Tally *cfl_rate, *traces;

  // While a stage is being redone: the cells that were invalid, and the blocks that see any.
  FieldView troubled;
  DeviceSpan<Tally> troubled_blocks;

  // For the kernel of any block.
  Pack pack;
  StateVariables advected;
  Hydrostatic hydrostatic;

  // For those whose materials have an energy each.
  Field mass_field, fraction_field, energy_field, distortion;
  FieldView out_fraction, out_energy;
  SolidsView solids;

  // With a magnetic field: see magnetic/stage.hpp.
  FieldView solved_faces;
  bool has_plain_blocks;

  TUMULT_INLINE bool is_plain(int b) const {
    return has_plain_blocks && in.fluid.ids[b].size() == 1;
  }
  TUMULT_INLINE bool is_troubled(int b) const {
    return troubled_blocks.data != nullptr && troubled_blocks[b] != 0;
  }
  TUMULT_INLINE bool cures_shocks() const {
    return method.riemann == Riemann::stable_hllc && shape.dimensions > 1;
  }
  TUMULT_INLINE Real3 step_over_width(int b) const {
    return static_cast<Real>(stage.step) * info[b].inverse_width;
  }
  TUMULT_INLINE BlockView view(Field field, Part part, int b, int id = 0) const {
    return pack.view(field, part)(b, id);
  }
  // A material's mass, volume and energy; or in a block without portions, three times its mass.
  TUMULT_INLINE Triple portions(Part part, int b, int id) const {
    const BlockView masses = view(mass_field, part, b, id);
    if (!in.has_portions(b)) return {masses.data, masses.data, masses.data, masses.strides};
    return {masses.data, view(fraction_field, part, b, id).data,
            view(energy_field, part, b, id).data, masses.strides};
  }
};

// The specialised kernels are for HLLC, plain or stable, without advected fields, and pass over
// troubled blocks. Those for gases also check their result. The first two are for PLM, and the
// second can do the work of close_directly.
void advance_one_gas(const StageArguments& arguments, const IndexSpace& blocks);
void advance_one_material(const StageArguments& arguments, const ClosureArguments& closure,
                          bool closes, const IndexSpace& blocks);
void advance_pure_wide(const StageArguments& arguments, const IndexSpace& blocks, bool stored);
template <int reach>
void advance_pair(const StageArguments& arguments, const IndexSpace& blocks);

// For any block and any method: with one temperature in a cell, and with an energy for each
// material.
template <int reach>
void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled);
template <int reach, bool with_solids>
void advance_relaxed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled);

// Where fluxes go when faces are solved one by one: those of the fine sides of faces between levels
// into Part::sides, or one of the three conserved fields' on all faces into a field for output.
struct FaceTarget {
  enum What { fine_sides, mass, momentum, energy } what = fine_sides;
  FieldView field{};
};

template <int reach, bool relaxed>
void solve_faces(const StageArguments& arguments, const FaceTarget& target, const Mesh& mesh);

}  // namespace tumult
