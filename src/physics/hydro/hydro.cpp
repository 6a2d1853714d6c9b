#include "physics/hydro/hydro.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "mesh/block_data.hpp"
#include "physics/hydro/kernels.hpp"
#include "physics/hydro/trouble.hpp"

namespace tumult {
namespace {

struct HydroParams {
  std::string recon, vfrac_recon, riemann;
  double cfl, vol_frac_thresh, mass_frac_thresh;
  bool lm_correction;
};

const Schema<HydroParams> schema{
    "hydro",
    OnResume::may_change,
    {{"recon",
      &HydroParams::recon,
      {.preset = "plm", .choices = {"plm"}, .help = "Reconstruction."}},
     {"vfrac_recon",
      &HydroParams::vfrac_recon,
      {.preset = "plm", .choices = {"plm"}, .help = "Reconstruction of volume fractions."}},
     {"riemann",
      &HydroParams::riemann,
      {.preset = "hllc", .choices = {"hllc"}, .help = "Riemann solver."}},
     {"cfl",
      &HydroParams::cfl,
      {.preset = "0.8",
       .range = positive,
       .help = "The step times the largest sum over axes of signal speed over cell width."}},
     {"vol_frac_thresh",
      &HydroParams::vol_frac_thresh,
      {.preset = "1e-12",
       .range = {0, 0.1},
       .help = "A material with at most this volume fraction goes to the cell's main material."}},
     {"mass_frac_thresh",
      &HydroParams::mass_frac_thresh,
      {.preset = "1e-12", .range = {0, 0.1}, .help = "Likewise for the mass fraction."}},
     {"lm_correction",
      &HydroParams::lm_correction,
      {.preset = "false", .help = "Must be false."}}}};

constexpr int most_stages = 5;
constexpr int most_fallback_rounds =
    8;  // in one stage; each takes in the cells that the last made invalid

std::string traces_label(std::size_t id) { return fmt::format("material_traces_{}", id); }

class Hydro : public Package {
 public:
  Hydro(HydroParams params, Fluid fluid, Field troubled, Ledger& ledger)
      : params_(std::move(params)),
        fluid_(std::move(fluid)),
        troubled_(troubled),
        troubled_list_({troubled}),
        ledger_(ledger),
        reports_(most_stages) {}

  void state_changed(Mesh& mesh) override {
    if (ledger_["hydro/mass_scale"] == 0) measure_scales(mesh);
    const Stage still{.start = mesh.current(), .in = mesh.current(), .out = mesh.current()};
    clear_report(reports_.data());
    for (const Partition& blocks : mesh.partitions())
      survey(arguments(mesh, still), mesh.space(blocks.all), false);
    const Tally pace = ranks::combined(reports_.to_vector()[0].pace, ranks::Combine::max);
    if (pace == StageReport::invalid) {
      mark_invalid_cells(mesh, still);
      throw RunError(give_up(mesh, still).why);
    }
    ledger_["hydro/pace"] = from_ordered_key(pace);
  }

  double time_step() const override { return params_.cfl / ledger_["hydro/pace"]; }

  void begin_stage(const Stage& stage) override {
    clear_report(reports_.data() + stage.index);
    shares_.resize(stage.index + 1);
    shares_.back() = stage.share;
    if (stage.index == 0 && rounds_ == 0) fallback_cells_ = 0;
  }

  void store_side_fluxes(const Mesh& mesh, const Stage& stage) override {
    solve_fine_sides(arguments(mesh, stage), mesh);
  }

  void update(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    const StageArguments given = arguments(mesh, stage);
    advance_pure(given, mesh.space(blocks.pure));
    advance_mixed(given, mesh.space(blocks.mixed), false);
    if (rounds_ > 0) advance_mixed(given, mesh.space(blocks.pure), true);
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
    finished_.resize(shares_.size());
    std::vector<Tally> paces;
    for (const StageReport& report : finished_) paces.push_back(report.pace);
    ranks::combine(paces, ranks::Combine::max);
    finished_.back().pace = paces.back();
    return {std::ranges::count(paces, StageReport::invalid) > 0 ? Verdict::redo : Verdict::good};
  }

  void accept_step() override {
    ledger_["hydro/pace"] = from_ordered_key(finished_.back().pace);
    ledger_["fallback_cells"] += static_cast<double>(fallback_cells_);
    const std::size_t materials = fluid_.materials.size();
    if (materials == 1 && fallback_cells_ == 0) return;
    std::vector<Tally> sums;
    for (const StageReport& report : finished_) {
      sums.insert(sums.end(), report.traces, report.traces + materials);
      sums.push_back(report.floor_energy);
    }
    ranks::combine(sums, ranks::Combine::sum);
    auto sum = sums.begin();
    for (const double share : shares_) {
      for (std::size_t id = 0; id < materials; ++id)
        ledger_[traces_label(id)] += share * mass_quantum() * static_cast<double>(*sum++);
      ledger_["floor_energy"] += share * energy_quantum() * static_cast<double>(*sum++);
    }
  }

 private:
  // The tallies count in units far below what rounding could show, yet cannot overflow in a stage.
  double mass_quantum() const {
    const double threshold =
        max(max(params_.vol_frac_thresh, params_.mass_frac_thresh), 1e3 * real_epsilon);
    return 0x1p-62 * min(1e7 * threshold, 1024.0) * ledger_["hydro/mass_scale"];
  }
  double energy_quantum() const { return 0x1p-40 * real_epsilon * ledger_["hydro/energy_scale"]; }

  void measure_scales(const Mesh& mesh) {
    double& mass = ledger_["hydro/mass_scale"] = 0;
    for (int id = 0; id < mesh.fields().sparse_ids(); ++id)
      mass += integrate(mesh, {fluid_.mass, id});
    ledger_["hydro/energy_scale"] = integrate(mesh, {fluid_.energy});
  }

  StageArguments arguments(const Mesh& mesh, const Stage& stage) const {
    return {mesh.shape(),
            stage,
            fluid_.view(mesh, stage.start),
            fluid_.view(mesh, stage.in),
            fluid_.view(mesh, stage.out),
            fluid_.view(mesh, Part::sides),
            fluid_.gases,
            mesh.info().device(),
            static_cast<Real>(params_.vol_frac_thresh),
            static_cast<Real>(params_.mass_frac_thresh),
            mass_quantum(),
            energy_quantum(),
            reports_.data() + stage.index,
            mesh.view(troubled_),
            rounds_ > 0 ? troubled_blocks_.span() : DeviceSpan<Tally>()};
  }

  // Returns how many cells, on all ranks, were not marked before.
  std::int64_t mark_invalid_cells(Mesh& mesh, const Stage& stage) {
    mesh.activate(troubled_);
    for (const Partition& blocks : mesh.partitions())
      survey(arguments(mesh, stage), mesh.space(blocks.all), true);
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
  Fluid fluid_;
  Field troubled_;
  FieldList troubled_list_;
  Ledger& ledger_;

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
  const HydroParams params = reader.read(schema);
  if (params.lm_correction)
    reader.error("hydro", "lm_correction", "the low-Mach correction is not part of Tumult yet");
  reader.ignore("hydro", {"temp_floor"}, "it applies to the iterative closure only");
  const Fluid& fluid = registry.require<Fluid>();
  const Field troubled = registry.fields.add({.name = "hydro.troubled",
                                              .flags = flag::on_demand | flag::fill_ghost,
                                              .prolongation = Prolongation::constant});
  for (std::size_t id = 0; id < fluid.materials.size(); ++id)
    registry.add_counter(traces_label(id), "hydro");
  registry.add_counter("fallback_cells", "hydro");
  registry.add_counter("floor_energy", "hydro");
  registry.packages.push_back(std::make_unique<Hydro>(params, fluid, troubled, registry.ledger));
}

}  // namespace tumult
