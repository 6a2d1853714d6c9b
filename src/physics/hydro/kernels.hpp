// What the hydrodynamics kernels are given, and the calls that launch them.
#pragma once

#include "exec/reducers.hpp"
#include "mesh/update.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// The words in which one stage reports, which the host reads once a cycle.
struct StageReport {
  static constexpr Tally invalid = INT64_MAX;
  static constexpr int counters = ClosureCall::counters;

  Tally pace;  // ordered_key of the largest sum over axes of (|v| + c) / width, or `invalid`
  Tally floor_energy;             // in units of energy_quantum
  Tally newly_troubled;           // cells
  Tally counts[counters];         // of the iterative closure
  Tally traces[IdSet::capacity];  // the net mass that each material lost, in units of mass_quantum
};

struct StageArguments {
  Shape shape;
  Stage stage;
  FluidView start, in, out, sides;
  DeviceSpan<const IdealGas> gases;
  DeviceSpan<const BlockInfo> info;

  Real least_volume_fraction, least_mass_fraction;
  double mass_quantum, energy_quantum;  // integer sums do not depend on their order
  StageReport* report;

  // While a stage is being redone: the cells that were invalid, and the blocks that see any.
  FieldView troubled;
  DeviceSpan<Tally> troubled_blocks;

  TUMULT_INLINE bool is_troubled(int b) const {
    return troubled_blocks.data != nullptr && troubled_blocks[b] != 0;
  }
};

void clear_report(StageReport* report);

// The fused stage: reconstructs, solves the faces, updates and checks, storing no flux.
// The first leaves troubled blocks to the last.
void advance_pure(const StageArguments& arguments, const IndexSpace& blocks);
void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled);

// Where fluxes go when faces are solved one by one: those of the fine sides of faces between levels
// into Part::sides, or one of the three conserved fields' on all faces into a field for output.
struct FaceTarget {
  enum What { fine_sides, mass, momentum, energy } what = fine_sides;
  FieldView field{};

  template <class Launch>
  void for_each_space(const Mesh& mesh, int axis, const Launch& launch) const {
    if (what == fine_sides) {
      IndexSpace plane = mesh.space(mesh.fine_sides(axis));
      plane.box.hi[axis] = 1;
      return launch(plane);
    }
    for (const Partition& blocks : mesh.partitions()) {
      IndexSpace faces = mesh.space(blocks.all);
      ++faces.box.hi[axis];
      if (axis < mesh.shape().dimensions) launch(faces);
    }
  }
};

// One face of such a space.
template <int axis>
struct TargetFace {
  const StageArguments& arguments;
  const FaceTarget& target;
  int block;
  Int3 place;

  // Moves `cell` to the cell above the face.
  TUMULT_INLINE TargetFace(const StageArguments& given, const FaceTarget& to, int listed,
                           Int3& cell)
      : arguments(given), target(to), block(listed), place(cell) {
    if (!on_side()) return;
    block = listed / 2;
    cell[axis] = listed % 2 * arguments.shape.cells[axis];
    place = {arguments.shape.side_offset(2 * axis + listed % 2, cell), 0, 0};
  }

  TUMULT_INLINE bool on_side() const { return target.what == FaceTarget::fine_sides; }

  TUMULT_INLINE void set_mass(int id, Real flux) const {
    if (on_side()) arguments.sides.mass(block, id)(place) = flux;
    if (target.what == FaceTarget::mass) target.field(block, id).element(axis)(place) = flux;
  }
  TUMULT_INLINE void set_motion(const Real3& momentum, Real energy) const {
    if (on_side()) arguments.sides.momentum(block).set_vector(place, momentum);
    if (on_side()) arguments.sides.energy(block)(place) = energy;
    if (target.what == FaceTarget::momentum)
      target.field(block).element(axis).set_vector(place, momentum);
    if (target.what == FaceTarget::energy) target.field(block).element(axis)(place) = energy;
  }
};

void solve_faces(const StageArguments& arguments, const FaceTarget& target, const Mesh& mesh);

// Reports the pace of `out`; or with `mark`, sets `troubled` to this in its invalid cells, and to 1
// in those that were invalid before.
inline constexpr Real still_invalid = 2;
void survey(const StageArguments& arguments, const IndexSpace& blocks, bool mark);

// Fills troubled_blocks, given the entire domain.
void find_troubled_blocks(const StageArguments& arguments, const IndexSpace& blocks);

}  // namespace tumult
