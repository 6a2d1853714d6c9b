// Looking over a state outside the fused stage.
#include "physics/hydro/cell_update.hpp"

namespace tumult {

using Cells = Loop<no_ghost>;

void clear_report(StageReport* report) {
  par_for(
      "clear report", IdSet::capacity, TUMULT_LAMBDA(std::int64_t n) {
        report->traces[n] = 0;
        if (n < StageReport::counters) report->counts[n] = 0;
        if (n == 0) report->pace = report->floor_energy = report->newly_troubled = 0;
      });
}

void survey(const StageArguments& arguments, const IndexSpace& blocks, bool mark) {
  Cells::outer(
      "survey", blocks.with_scratch({reals_in<Census>}),
      TUMULT_LAMBDA(const Cells::Range& cells, int b) {
        const FluidBlock fluid = arguments.out(b);
        const Real3 inverse_width = arguments.info[b].inverse_width;
        auto census = scratch<Census>(cells);
        sweep(cells, [&](auto at) { census.set(at, {}); });
        for (const int id : fluid.ids) {
          const IdealGas gas = arguments.gases[id];
          const BlockView mass = fluid.mass(id);
          inner(cells, [&](auto at) { census.set(at, census(at).with(gas, mass(at))); });
        }
        report_or_mark(cells, arguments, b, mark, [&](auto at) {
          return census(at).pace(fluid.momentum.vector(at), fluid.energy(at), inverse_width);
        });
      });
}

void find_troubled_blocks(const StageArguments& arguments, const IndexSpace& blocks) {
  Cells::outer(
      "find troubled blocks", blocks, TUMULT_LAMBDA(const Cells::Range& cells, int b) {
        const BlockView troubled = arguments.troubled(b);
        inner_tally(cells, BitOr<Tally>(), &arguments.troubled_blocks[b],
                    [&](auto at) { return Tally{troubled(at) > 0 ? 1 : 0}; });
      });
}

}  // namespace tumult
