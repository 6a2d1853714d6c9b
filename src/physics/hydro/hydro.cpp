#include "physics/hydro/hydro.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "mesh/block_data.hpp"
#include "physics/hydro/params.hpp"
#include "physics/hydro/trouble.hpp"

namespace tumult {
namespace {

constexpr int most_stages = 5;
constexpr int most_fallback_rounds =
    8;  // in one stage; each takes in the cells that the last made invalid

std::string traces_label(std::size_t id) { return fmt::format("material_traces_{}", id); }

const std::array<std::pair<const char*, const char*>, StageReport::counters> counters{
    {{"pte_cells", "mixed cells closed by iteration"},
     {"pte_iterations", "their iterations"},
     {"pte_fallbacks", "those that needed the fallback"},
     {"pte_set_aside", "materials left out of equilibrium"},
     {"off_table_cells", "states off a table, which was continued"},
     {"closure_repairs", "cells in which heat was moved to keep a temperature positive"}}};

class Hydro : public Package {
 public:
  Hydro(const HydroParams& params, Fluid& fluid, Field troubled, Ledger& ledger)
      : params_(params),
        fluid_(fluid),
        troubled_(troubled),
        troubled_list_({troubled}),
        riders_(fluid.riders),
        ledger_(ledger),
        reports_(most_stages + 1) {
    fluid.device_riders = riders_.device();
  }

  void state_changed(Mesh& mesh, bool edited) override {
    const Stage still = standing(mesh, 0);
    const bool first = ledger_["hydro/mass_scale"] == 0;
    clear_report(reports_.data());
    for (const Partition& blocks : mesh.partitions()) {
      if (fluid_.general)
        close(mesh, still, blocks.all, edited ? Closing::all : Closing::stale, false);
      look_over(mesh, still, blocks.all, false);
    }
    const StageReport report = reports_.to_vector()[0];
    const Tally pace = ranks::combined(report.pace, ranks::Combine::max);
    if (pace == StageReport::invalid) {
      mark_invalid_cells(mesh, still);
      throw RunError(give_up(mesh, still).why);
    }
    ledger_["hydro/pace"] = from_ordered_key(pace);
    if (fluid_.general) mesh.touch();
    if (fluid_.general && ledger_["clock/cycle"] > 0) add_to_counters({report}, {1.0});
    if (first) measure_scales(mesh);
    surveyed_sleepers_.clear();
  }

  double time_step() const override {
    return params_.fixed_fluid ? infinity : params_.cfl / ledger_["hydro/pace"];
  }

  // Sleepers keep their vote on the step, in a report of their own.
  void begin_step(Mesh& mesh) override {
    if (!surveyed_sleepers_.empty() && surveyed_sleepers_ == mesh.asleep()) return;
    surveyed_sleepers_ = mesh.asleep();
    clear_report(reports_.data() + most_stages);
    for (const Partition& blocks : mesh.partitions())
      look_over(mesh, standing(mesh, most_stages), blocks.asleep, false);
  }

  void begin_stage(const Stage& stage) override {
    clear_report(reports_.data() + stage.index);
    shares_.resize(stage.index + 1);
    shares_.back() = stage.share;
    if (stage.index == 0 && rounds_ == 0) fallback_cells_ = 0;
  }

  void store_side_fluxes(const Mesh& mesh, const Stage& stage) override {
    if (!params_.fixed_fluid) store_faces(mesh, stage, {});
  }

  // The fluxes of the current state, for output.
  void add_flux_fields(Fields& fields) const {
    for (const auto& [conserved, kind] : {std::pair{fluid_.mass, FaceTarget::mass},
                                          {fluid_.momentum, FaceTarget::momentum},
                                          {fluid_.energy, FaceTarget::energy}}) {
      const FieldSpec spec = fields[conserved];
      fields.add({.name = "bnd_flux::" + spec.name,
                  .centring = Centring::face,
                  .components = spec.components,
                  .flags = spec.flags & flag::sparse,
                  .unit = spec.unit + "*cm/s",
                  .derive = [this, what = kind](const Mesh& mesh, Field field) {
                    store_faces(mesh, standing(mesh, 0), {what, mesh.view(field)});
                  }});
    }
  }

  void update(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    const GeneralArguments given = arguments(mesh, stage);
    if (params_.fixed_fluid) {
      for (const Field field : mesh.fields().with(flag::fused))
        copy_field(mesh, blocks.awake, field, stage.in, stage.out);
    } else if (fluid_.general) {
      (params_.method.reach() == 2 ? advance_general<2>
                                   : advance_general<3>)(given, mesh.space(blocks.awake));
    } else {
      advance_pure(given, mesh.space(blocks.pure));
      advance_mixed(given, mesh.space(blocks.mixed), false);
      if (rounds_ > 0) advance_mixed(given, mesh.space(blocks.pure), true);
    }
  }

  void close_stage(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    if (!fluid_.general) return;
    const bool ideal = rounds_ == 0 && fluid_.ideal_ids.size() == fluid_.ids() &&
                       fluid_.closure == Closure::pte && params_.statistics.components == 0;
    close(mesh, stage, blocks.awake, Closing::stage, ideal);
    look_over(mesh, stage, blocks.awake, false);
  }

  Verdict check_stage(Mesh& mesh, const Stage& stage) override {
    if (ranks::combined(reports_.to_vector()[stage.index].pace, ranks::Combine::max) !=
        StageReport::invalid) {
      end_fallback(mesh);
      return {};
    }
    const std::int64_t added = mark_invalid_cells(mesh, stage);
    if (added == 0 || ++rounds_ > most_fallback_rounds) return give_up(mesh, stage);
    fallback_cells_ += added;
    mesh.fill_ghosts(troubled_list_, stage.in);
    troubled_blocks_.assign(std::vector<Tally>(mesh.blocks(), 0));
    for (const Partition& blocks : mesh.partitions()) {
      find_troubled_blocks(arguments(mesh, stage), mesh.space(blocks.all, Domain::entire));
    }
    return {Verdict::redo};
  }

  Verdict check_step(Mesh& /*mesh*/) override {
    finished_ = reports_.to_vector();
    const Tally sleepers = finished_[most_stages].pace;
    finished_.resize(shares_.size());
    std::vector<Tally> paces;
    paces.reserve(finished_.size());
    for (const StageReport& report : finished_) paces.push_back(max(report.pace, sleepers));
    ranks::combine(paces, ranks::Combine::max);
    finished_.back().pace = paces.back();
    return {std::ranges::count(paces, StageReport::invalid) > 0 ? Verdict::redo : Verdict::good};
  }

  void accept_step() override {
    ledger_["hydro/pace"] = from_ordered_key(finished_.back().pace);
    ledger_["fallback_cells"] += static_cast<double>(fallback_cells_);
    if (fluid_.ids() > 1 || fluid_.general || fallback_cells_ > 0)
      add_to_counters(finished_, shares_);
  }

 private:
  static Stage standing(const Mesh& mesh, int report) {
    return {.start = mesh.current(), .in = mesh.current(), .out = mesh.current(), .index = report};
  }

  void close(const Mesh& mesh, const Stage& stage, const BlockList& blocks, Closing which,
             bool ideal) const {
    const GeneralArguments given = arguments(mesh, stage);
    const ClosureCall call{which,
                           stage.in,
                           stage.out,
                           given.info,
                           given.troubled,
                           given.troubled_blocks,
                           &given.report->floor_energy,
                           given.report->counts,
                           given.energy_quantum};
    if (!fluid_.own_closure) return close_cells(given, mesh.space(blocks), call, ideal);
    if (which == Closing::stage) drop_traces(given, mesh.space(blocks), call);
    fluid_.own_closure(mesh, call, mesh.space(blocks));
  }

  void store_faces(const Mesh& mesh, const Stage& stage, const FaceTarget& target) const {
    if (!fluid_.general) return solve_faces(arguments(mesh, stage), target, mesh);
    (params_.method.reach() == 2 ? solve_general_faces<2>
                                 : solve_general_faces<3>)(arguments(mesh, stage), target, mesh);
  }

  void look_over(const Mesh& mesh, const Stage& stage, const BlockList& blocks, bool mark) const {
    if (fluid_.general) return survey_general(arguments(mesh, stage), mesh.space(blocks), mark);
    survey(arguments(mesh, stage), mesh.space(blocks), mark);
  }

  void add_to_counters(const std::vector<StageReport>& reports, const std::vector<double>& shares) {
    std::vector<Tally> sums;
    for (const StageReport& report : reports) {
      sums.insert(sums.end(), report.traces, report.traces + fluid_.ids());
      sums.push_back(report.floor_energy);
      sums.insert(sums.end(), report.counts, report.counts + StageReport::counters);
    }
    ranks::combine(sums, ranks::Combine::sum);
    auto sum = sums.begin();
    for (const double share : shares) {
      for (std::size_t n = 0; n < fluid_.materials.size(); ++n) {
        for (int phase = 0; phase < fluid_.materials[n].phases; ++phase)
          ledger_[traces_label(n)] += share * mass_quantum() * static_cast<double>(*sum++);
      }
      ledger_["floor_energy"] += share * energy_quantum() * static_cast<double>(*sum++);
      for (const auto& [label, meaning] : counters) {
        if (const Tally count = *sum++; count != 0) ledger_[label] += static_cast<double>(count);
      }
    }
  }

  // The tallies count in units far below what rounding could show, yet cannot overflow in a stage.
  double mass_quantum() const {
    const double threshold =
        max(max(params_.vol_frac_thresh, params_.mass_frac_thresh), 1e3 * real_epsilon);
    return 0x1p-62 * min(1e7 * threshold, 1024.0) * ledger_["hydro/mass_scale"];
  }
  double energy_quantum() const {
    return (fluid_.pte.least_temperature > 0 ? 0x1p-52 : 0x1p-40 * real_epsilon) *
           ledger_["hydro/energy_scale"];
  }

  // A solid at rest may have no energy at all, but it has a modulus.
  void measure_scales(const Mesh& mesh) {
    for (int id = 0; id < fluid_.ids(); ++id)
      ledger_["hydro/mass_scale"] += integrate(mesh, {fluid_.mass, id});
    ledger_["hydro/energy_scale"] =
        std::abs(integrate(mesh, {fluid_.energy})) +
        (fluid_.general ? integrate(mesh, {fluid_.closed.state}, ClosedFields::modulus) : 0);
  }

  GeneralArguments arguments(const Mesh& mesh, const Stage& stage) const {
    const MeshSpec& spec = mesh.spec();
    const int axis = fluid_.hydrostatic.axis;
    const auto wall = [&](int high, double place) {
      return spec.boundaries[2 * axis + high] == "reflecting" ? place : (2 * high - 1) * infinity;
    };
    return {{mesh.shape(), stage, fluid_.view(mesh, stage.start), fluid_.view(mesh, stage.in),
             fluid_.view(mesh, stage.out), fluid_.view(mesh, Part::sides), fluid_.gases,
             mesh.info().device(), static_cast<Real>(params_.vol_frac_thresh),
             static_cast<Real>(params_.mass_frac_thresh), mass_quantum(), energy_quantum(),
             reports_.data() + stage.index, mesh.view(troubled_),
             rounds_ > 0 ? troubled_blocks_.span() : DeviceSpan<Tally>()},
            params_.method,
            mesh.pack(),
            fluid_.closed,
            fluid_.closure,
            riders_.device(),
            riders_.size(),
            fluid_.hydrostatic,
            wall(0, spec.low[axis]),
            wall(1, spec.high[axis]),
            fluid_.eos,
            fluid_.ideal_ids,
            fluid_.pte,
            params_.statistics};
  }

  // Returns how many cells, on all ranks, were not marked before.
  std::int64_t mark_invalid_cells(Mesh& mesh, const Stage& stage) {
    mesh.activate(troubled_);
    for (const Partition& blocks : mesh.partitions()) look_over(mesh, stage, blocks.all, true);
    return ranks::combined(reports_.to_vector()[stage.index].newly_troubled, ranks::Combine::sum);
  }

  Verdict give_up(Mesh& mesh, const Stage& stage) {
    Verdict verdict{Verdict::failed, describe_invalid_cell(mesh, fluid_, troubled_, stage)};
    end_fallback(mesh);
    return verdict;
  }

  void end_fallback(Mesh& mesh) {
    rounds_ = 0;
    if (mesh.active(troubled_)) mesh.deactivate(troubled_);
  }

  HydroParams params_;
  const Fluid& fluid_;
  Field troubled_;
  FieldList troubled_list_;
  SharedList<Rider> riders_;
  Ledger& ledger_;
  std::vector<std::uint8_t> surveyed_sleepers_;

  // Of the step in hand.
  Array<StageReport> reports_;
  std::vector<StageReport> finished_;
  std::vector<double> shares_;
  Array<Tally> troubled_blocks_;
  int rounds_ = 0;
  std::int64_t fallback_cells_ = 0;
};

}  // namespace

void register_hydro(Reader& reader, Registry& registry) {
  const HydroParams params = read_hydro(reader, registry);
  Fluid& fluid = registry.require<Fluid>();
  const Field troubled = registry.fields.add({.name = "hydro.troubled",
                                              .flags = flag::on_demand | flag::fill_ghost,
                                              .prolongation = Prolongation::constant});
  for (std::size_t id = 0; id < fluid.materials.size(); ++id)
    registry.add_counter(traces_label(id), "hydro", "mass given away in traces");
  registry.add_counter("fallback_cells", "hydro", "cells redone at first order");
  registry.add_counter("floor_energy", "hydro", "energy added to keep cells valid");
  const int shown = fluid.own_closure                      ? ClosureCall::counters
                    : fluid.ideal_ids.size() < fluid.ids() ? ClosureCall::repairs
                                                           : 0;
  for (int n = 0; n < shown; ++n)
    registry.add_counter(counters[n].first, "hydro", counters[n].second);
  fluid.cfl = params.cfl;
  fluid.feels_forces = !params.fixed_fluid && params.method.riemann != Riemann::kinematic;
  auto hydro = std::make_unique<Hydro>(params, fluid, troubled, registry.ledger);
  hydro->add_flux_fields(registry.fields);
  registry.packages.push_back(std::move(hydro));
}

}  // namespace tumult
