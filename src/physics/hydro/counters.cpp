#include "physics/hydro/counters.hpp"

#include <fmt/format.h>

#include "mesh/block_data.hpp"
#include "physics/common/describe.hpp"

namespace tumult {
namespace {

std::string traces_label(std::size_t number) { return fmt::format("material_traces_{}", number); }

const std::array<std::pair<const char*, const char*>, StageReport::counters> closure_counters{
    {{"pte_cells", "mixed cells closed by iteration"},
     {"pte_iterations", "their iterations"},
     {"pte_fallbacks", "those that needed the fallback"},
     {"pte_set_aside", "materials left out of equilibrium"},
     {"off_table_cells", "states off a table, which was continued"},
     {"closure_repairs", "cells in which heat was moved to keep a temperature positive"}}};

// Counted from absolute zero.
double energy_above_zero(const Mesh& mesh, const Fluid& fluid) {
  double energy = integrate(mesh, {fluid.energy});
  for (int id = 0; id < fluid.materials.ids(); ++id)
    energy -= least_energy_of(fluid.materials.eos(id)) * integrate(mesh, {fluid.mass, id});
  return energy;
}

}  // namespace

HydroCounters::HydroCounters(Registry& registry, const HydroParams& params)
    : fluid_(registry.require<Fluid>()),
      ledger_(registry.ledger),
      largest_trace_(max(max(params.vol_frac_thresh, params.mass_frac_thresh), 1e3 * real_epsilon)),
      mass_scale_(ledger_["hydro/mass_scale"]),
      energy_scale_(ledger_["hydro/energy_scale"]),
      mean_density_(ledger_["hydro/mean_density"]) {
  for (std::size_t number = 0; number < fluid_.materials.size(); ++number) {
    const Material& own = fluid_.materials[number];
    registry.add_repair("hydro", {traces_label(number), "mass given away in traces",
                                  "the mass of " + describe_material(fluid_, own.first_id),
                                  [&own, this](Mesh& mesh) {
                                    return integrate(mesh, {fluid_.mass, own.first_id, own.phases});
                                  }});
  }
  registry.add_counter("fallback_cells", "hydro", "cells redone at first order");
  if (params.method.is_magnetic())
    registry.add_counter("low_beta_cells", "mhd", "cells whose heat was advanced by itself");
  registry.add_repair("hydro",
                      {"floor_energy", "energy added to keep cells valid", "the matter's energy",
                       [this](Mesh& mesh) { return energy_above_zero(mesh, fluid_); },
                       [this](Mesh& mesh) { return describe_frozen_cell(mesh, fluid_); },
                       params.max_floor_energy, "hydro/max_floor_energy"});
  const bool iterates = fluid_.closure.relaxes() ||
                        fluid_.materials.models().ideal_ids.size() < fluid_.materials.ids();
  const int shown = fluid_.own_closure ? ClosureCall::counters
                    : iterates         ? ClosureCall::repairs
                                       : 0;
  const auto cell_steps = [&cycle = registry.cycle()](Mesh& mesh) {
    return cycle * static_cast<double>(mesh.cells());
  };
  for (int n = 0; n < shown; ++n) {
    const auto [label, meaning] = closure_counters[n];
    if (n == ClosureCall::set_aside) {
      registry.add_repair("hydro", {label, meaning, "the cells of all steps", cell_steps});
    } else {
      registry.add_counter(label, "hydro", meaning);
    }
  }
}

// A solid at rest may have no energy at all, but it has a modulus. A mesh that starts as void is
// measured until matter has entered.
void HydroCounters::measure_scales_once(const Mesh& mesh) {
  if (mass_scale_ != 0) return;
  for (const int id : IdSet::first(fluid_.materials.ids()) - fluid_.materials.models().void_ids)
    mass_scale_ += integrate(mesh, {fluid_.mass, id});
  energy_scale_ = std::abs(integrate(mesh, {fluid_.energy}));
  if (fluid_.closure.stored)
    energy_scale_ += integrate(mesh, {fluid_.closure.fields.state}, ClosedFields::modulus);
  const MeshSpec& spec = mesh.spec();
  const Geometry root = spec.geometry({0, {}});
  double volume = 0;
  for (int i = 0; i * root.width.x < spec.high.x - spec.low.x - 0.5 * root.width.x; ++i)
    volume += root.volume({i, 0, 0});
  for (int axis = 1; axis < 3; ++axis)
    volume *= (spec.high[axis] - spec.low[axis]) / root.width[axis];
  mean_density_ = mass_scale_ / volume;
}

// A stage can count 2^63 quanta. That is room for ten million times the traces that the initial
// mass could give, since mass may enter; and one cell has room for a negative trace of a millionth
// of that mass.
double HydroCounters::trace_quantum() const {
  return 0x1p-62 * min(max(1e7 * largest_trace_, 0.01), 1024.0);
}

// A floor on the temperature may add as much as the scale. Without one, only rounding is made good.
double HydroCounters::energy_quantum() const {
  const bool has_floor = fluid_.closure.pte.least_temperature > 0;
  return (has_floor ? 0x1p-52 : 0x1p-40 * real_epsilon) * energy_scale_;
}

void HydroCounters::list(StageReport& report, ranks::Reduction& reduction) const {
  reduction.add(report.cfl_rate, ranks::Combine::max);
  reduction.add({report.traces, report.traces + fluid_.materials.ids()}, ranks::Combine::sum);
  reduction.add(report.floor_energy, ranks::Combine::sum);
  reduction.add(report.lost_energy, ranks::Combine::sum);
  reduction.add(report.low_beta_cells, ranks::Combine::sum);
  reduction.add(report.counts, ranks::Combine::sum);
}

void HydroCounters::add(const StageReport& report, double share) {
  for (std::size_t n = 0; n < fluid_.materials.size(); ++n) {
    for (const int id : fluid_.materials[n].ids())
      ledger_[traces_label(n)] += share * mass_quantum() * static_cast<double>(report.traces[id]);
  }
  ledger_["floor_energy"] +=
      share * energy_quantum() * static_cast<double>(report.floor_energy) -
      share * lost_energy_quantum() * static_cast<double>(report.lost_energy);
  if (report.low_beta_cells != 0)
    ledger_["low_beta_cells"] += static_cast<double>(report.low_beta_cells);
  for (int n = 0; n < StageReport::counters; ++n) {
    if (report.counts[n] != 0)
      ledger_[closure_counters[n].first] += static_cast<double>(report.counts[n]);
  }
}

}  // namespace tumult
