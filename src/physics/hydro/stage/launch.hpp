// How the axes of a stage are launched.
//
// A stage has `Masses`, `reach`, `skips(b)`, `may_have_shocks(cells, b)`,
// `add_axis<axis>(cells, b, shocks, increments)` and `finish(cells, b, increments)`.
#pragma once

#include "exec/pencil_loop.hpp"
#include "physics/common/closure.hpp"
#include "physics/hydro/stage/update.hpp"

namespace tumult {

template <class Stage>
using IncrementOf = typename ConservedView<typename Stage::Masses>::Value;

template <class Stage>
struct AllAxes {
  Stage stage;

  template <class Range>
  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    if (stage.skips(b)) return;
    const bool shocks = stage.cures_shocks() && stage.may_have_shocks(cells, b);
    auto increments = scratch<IncrementOf<Stage>>(cells);
    stage.template add_axis<0>(cells, b, shocks, increments);
    if (stage.shape.dimensions > 1) stage.template add_axis<1>(cells, b, shocks, increments);
    if (stage.shape.dimensions > 2) stage.template add_axis<2>(cells, b, shocks, increments);
    stage.finish(cells, b, increments);
  }
};

template <class Range>
TUMULT_INLINE void prefetch_closure(const Range& range, const ClosureView& view, int b) {
  if (view.stored_ids(b).empty()) return;
  inner(range, [&](auto at) {
    prefetch(view.state(b)(at, ClosedFields::pressure));
    prefetch(view.state(b)(at, ClosedFields::modulus));
  });
}

// Between launches, the increments wait in the stage's output.
template <class Stage, int axis>
struct OneAxis {
  static constexpr int teams_per_processor = Stage::teams_per_processor;

  Stage stage;

  TUMULT_INLINE void operator()(const PencilRange<axis>& cells, int b) const {
    if (stage.skips(b)) return;
    const bool last = axis == stage.shape.dimensions - 1;
    const auto line = cells.template widened<axis, Stage::reach, Stage::reach>();
    const ConservedView<typename Stage::Masses> increments(stage.out(b));
    prefetch_fluid(line, stage.in.fluid(b));
    prefetch_closure(line, stage.in, b);
    if (axis > 0) prefetch_fluid(cells, stage.out(b));
    if (last && stage.stage.index > 0) prefetch_fluid(cells, stage.start(b));
    stage.template add_axis<axis>(cells, b, stage.cures_shocks(), increments);
    if (last) stage.finish(cells, b, increments);
  }
};

// `need` is the scratch of the stage's faces. Its fluxes and shocks are added here.
template <class Stage>
constexpr ScratchNeed with_fluxes(ScratchNeed need, int more = 0) {
  need.values += reals_in<IncrementOf<Stage>, Real> + more;
  return need;
}

// All axes in one launch: a tile at a time on a CPU, and a cell for each thread on a GPU.
template <unsigned constraints, class Stage>
void launch_by_cell(const char* label, IndexSpace blocks, const Stage& stage) {
  blocks.scratch.values += reals_in<IncrementOf<Stage>>;
  Loop<constraints>::outer(label, blocks, AllAxes<Stage>{stage});
}

// For a stage that is too heavy for a GPU thread to solve its cell's faces alone: it does one axis
// a launch, in pencils.
template <unsigned constraints = much_scratch, class Stage>
void launch_by_line(const char* label, const IndexSpace& blocks, const Stage& stage) {
  if constexpr (Loop<>::Range::vectorised) {
    launch_by_cell<constraints>(label, blocks, stage);
  } else {
    PencilLoop<0>::outer(label, blocks, OneAxis<Stage, 0>{stage});
    if (stage.shape.dimensions > 1) PencilLoop<1>::outer(label, blocks, OneAxis<Stage, 1>{stage});
    if (stage.shape.dimensions > 2) PencilLoop<2>::outer(label, blocks, OneAxis<Stage, 2>{stage});
  }
}

// Calls use(method) with the type that suits a wide method on this back end.
template <class Use>
void with_wide_recon(Recon method, const Use& use) {
  if constexpr (thread_for_each_point) {
    if (method == Recon::ppm4) use(FixedRecon<Recon::ppm4>(method));
    if (method == Recon::weno5) use(FixedRecon<Recon::weno5>(method));
    if (method == Recon::mp5) use(FixedRecon<Recon::mp5>(method));
  } else {
    use(AnyRecon(method));
  }
}

// Those of a block's materials that the range holds. Leaving out the rest changes no bit, and saves
// their work.
template <class Range>
TUMULT_INLINE IdSet ids_on(const Range& range, const FluidBlock& fluid) {
  if (fluid.ids.size() == 1) return fluid.ids;
  IdSet found;
  for (const int id : fluid.ids) {
    const BlockView mass = fluid.mass(id);
    if (any_of(range, [&](auto at) { return mass(at) != 0; })) found = found | IdSet::only(id);
  }
  return found.empty() ? fluid.ids : found;
}

}  // namespace tumult
