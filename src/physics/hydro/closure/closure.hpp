// Closing the cells that a stage or a split step has left, and checking them.
#pragma once

#include "physics/common/closure_view.hpp"
#include "physics/hydro/report.hpp"

namespace tumult {

// The field of track_pte_statistics.
struct Statistics {
  enum Component { iterations, fallbacks, solves, most_iterations };

  Field field;
  int components = 0;  // of the field; 0 if there is none
};

struct ClosureArguments {
  ClosureCall call;
  ClosureView in, out;
  MaterialsView materials;
  ClosureModel model;
  PteParams pte;
  FieldView bracket;  // if there are tables
  Tally *cfl_rate, *any_open;

  // Ideal gases have no least temperature.
  TUMULT_INLINE double least_temperature(int id) const {
    return materials.ideal_ids.has(id) ? 0 : pte.least_temperature;
  }
};

// Closes the cells that need no iteration: those of ideal gases, and most of those of one material.
// It leaves the others open, with a modulus of 0.
void close_directly(const ClosureArguments& arguments, const IndexSpace& blocks);

// Closes the rest. The two views are those of the statistics, if there are any.
void close_by_iteration(const ClosureArguments& arguments, const FieldView& statistics_in,
                        const FieldView& statistics_out, const IndexSpace& blocks,
                        bool rarely_open);

// The validity check, which changes no cell.
struct ValidityCheck {
  ClosureView state;
  DeviceSpan<const BlockInfo> info;
  bool with_sound;  // or else only the flow limits the step
  StageReport* report;
  FieldView troubled;
};

void report_cfl_rate(const ValidityCheck& check, const IndexSpace& blocks);

// Sets `troubled` to this in the invalid cells, and to 1 in those that were invalid before.
inline constexpr Real still_invalid = 2;
void mark_invalid_cells(const ValidityCheck& check, const IndexSpace& blocks);

// Given the entire domain, flags the blocks that see a troubled cell.
void find_troubled_blocks(const FieldView& troubled, DeviceSpan<Tally> flags,
                          const IndexSpace& blocks);

}  // namespace tumult
