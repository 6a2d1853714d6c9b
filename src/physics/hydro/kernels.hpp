// What the hydrodynamics kernels are given, and the calls that launch them.
#pragma once

#include "exec/reducers.hpp"
#include "mesh/update.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// The words in which one stage reports, which the host reads once a cycle.
struct StageReport {
  static constexpr Tally invalid = INT64_MAX;

  Tally pace;  // ordered_key of the largest sum over axes of (|v| + c) / width, or `invalid`
  Tally floor_energy;             // in units of energy_quantum
  Tally newly_troubled;           // cells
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
// The first leaves troubled blocks to the second.
void advance_pure(const StageArguments& arguments, const IndexSpace& blocks);
void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled);

// Stores the fluxes on the fine side of faces between levels.
void solve_fine_sides(const StageArguments& arguments, const Mesh& mesh);

// Reports the pace of `out`; or with `mark`, sets `troubled` to this in its invalid cells, and to 1
// in those that were invalid before.
inline constexpr Real still_invalid = 2;
void survey(const StageArguments& arguments, const IndexSpace& blocks, bool mark);

// Fills troubled_blocks, given the entire domain.
void find_troubled_blocks(const StageArguments& arguments, const IndexSpace& blocks);

}  // namespace tumult
