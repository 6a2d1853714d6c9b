// Runs a stage that is too heavy for a GPU thread to solve its cell's faces alone. A CPU does all
// axes on a tile while it is in cache. A GPU does one axis a launch, in pencils.
//
// A stage has `reach`, `skips(b)`, `add_axis<axis>(cells, b, gains)` and `finish(cells, b, gains)`.
// Its `prefetch_closure(line, b)` asks for whatever it reads besides the conserved fields.
#pragma once

#include "exec/pencil_loop.hpp"
#include "physics/hydro/cell_update.hpp"

namespace tumult {

template <class Stage>
struct AllAxes {
  Stage stage;

  template <class Range>
  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    if (stage.skips(b)) return;
    auto gains = scratch<Conserved>(cells);
    stage.template add_axis<0>(cells, b, gains);
    if (stage.shape.dimensions > 1) stage.template add_axis<1>(cells, b, gains);
    if (stage.shape.dimensions > 2) stage.template add_axis<2>(cells, b, gains);
    stage.finish(cells, b, gains);
  }
};

// Between launches, the gains of momentum and energy wait in the stage's output.
struct StoredGains {
  FluidBlock out;

  template <class Index>
  TUMULT_INLINE Conserved operator()(const Index& at) const {
    return {0, out.momentum.vector(at), out.energy(at)};
  }
  template <class Index>
  TUMULT_INLINE void set(const Index& at, const Conserved& gain) const {
    out.momentum.set_vector(at, gain.momentum);
    out.energy(at) = gain.energy;
  }
};

template <class Stage, int axis>
struct OneAxis {
  static constexpr int teams_per_processor = Stage::teams_per_processor;

  Stage stage;

  TUMULT_INLINE void operator()(const PencilRange<axis>& cells, int b) const {
    if (stage.skips(b)) return;
    const bool last = axis == stage.shape.dimensions - 1;
    const auto line = cells.template widened<axis, Stage::reach, Stage::reach>();
    const StoredGains gains{stage.out(b)};
    prefetch_fluid(line, stage.in(b));
    stage.prefetch_closure(line, b);
    if (axis > 0) prefetch_fluid(cells, gains.out);
    if (last && stage.stage.index > 0) prefetch_fluid(cells, stage.start(b));
    stage.template add_axis<axis>(cells, b, gains);
    if (last) stage.finish(cells, b, gains);
  }
};

// The space's scratch is what the stage takes besides the gains.
template <class Stage>
void launch_stage(const char* label, IndexSpace blocks, const Stage& stage) {
  if constexpr (backend::simd_teams) {
    blocks.scratch.values += reals_in<Conserved>;
    Loop<much_scratch>::outer(label, blocks, AllAxes<Stage>{stage});
  } else {
    PencilLoop<0>::outer(label, blocks, OneAxis<Stage, 0>{stage});
    if (stage.shape.dimensions > 1) PencilLoop<1>::outer(label, blocks, OneAxis<Stage, 1>{stage});
    if (stage.shape.dimensions > 2) PencilLoop<2>::outer(label, blocks, OneAxis<Stage, 2>{stage});
  }
}

// Those of a block's ids for which holds(id)(at) somewhere on the line. Leaving out the rest
// changes no bit, and saves their work.
template <class Line, class Holds>
TUMULT_INLINE IdSet ids_on(const Line& line, IdSet ids, const Holds& holds) {
  if (ids.size() == 1) return ids;
  IdSet found;
  for (const int id : ids) {
    if (any_of(line, holds(id))) found = found | IdSet::only(id);
  }
  return found.empty() ? ids : found;
}

}  // namespace tumult
