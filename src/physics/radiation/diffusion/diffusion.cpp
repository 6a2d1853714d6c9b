#include "physics/radiation/diffusion/diffusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <numbers>

#include "physics/radiation/coupling/step.hpp"
#include "physics/radiation/coupling/totals.hpp"
#include "physics/radiation/diffusion/params.hpp"

namespace tumult {
namespace {

class Diffusion : public Package {
 public:
  Diffusion(RadiationParams params, Registry& registry, Field energy, Field flux)
      : Package({.phase = Phase::radiation, .adds_to_stages = false}),
        params_(std::move(params)),
        fluid_(registry.require<Fluid>()),
        ledger_(registry.ledger),
        energy_(energy),
        step_(params_, fluid_, registry.require<Optics>(), energy, flux) {}

  void derive(const Mesh& mesh, Field field) const {
    derive_opacity(mesh, {mesh, fluid_}, step_.opacity_rules(), OpacityPart::total, field);
  }

  void initialise(Mesh& mesh) override { step_.initialise(mesh); }

  void state_changed(Mesh& mesh, bool /*edited*/) override {
    longest_step_ = std::numbers::sqrt3 * params_.step.cfl * least_width(mesh) / params_.c;
    if (params_.force)
      longest_step_ =
          min(longest_step_, fluid_.flow.cfl / radiative_cfl_rate(mesh, {mesh, fluid_},
                                                                  step_.opacity_rules(), energy_));
  }

  double time_step() const override {
    const double by_temperature = ledger_["diffusion/next_step"];
    return by_temperature > 0 ? min(longest_step_, by_temperature) : longest_step_;
  }

  bool split_step(Mesh& mesh, double time, double dt) override {
    const auto start = std::chrono::steady_clock::now();
    mesh_ = &mesh;
    dt_ = dt;
    outcome_ = step_.take(mesh, time, dt);
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return true;
  }

  Verdict check_step(Mesh& /*mesh*/) override {
    return {outcome_.failure.empty() ? Verdict::good : Verdict::failed, outcome_.failure};
  }

  void accept_step() override {
    step_.commit(*mesh_);
    count_outcome(ledger_, outcome_);
    const double change = outcome_.temperature_change;
    const double next =
        min(outcome_.next_step(dt_),
            change > 1e-100 ? dt_ * max(params_.step.change / change, 1 / params_.step.reduction)
                            : infinity);
    ledger_["diffusion/next_step"] = next < infinity ? next : 0;
  }

  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    if (!params_.refinement.on) return;
    mesh.fill_ghosts();
    mesh.tallies().assign(std::vector<Tally>(mesh.blocks(), 0));
    measure_fronts(mesh, {mesh, fluid_}, params_.refinement, mesh.tallies().span());
    const std::vector<Tally> found = mesh.tallies().to_vector();
    for (int b = 0; b < mesh.blocks(); ++b) votes[b] = found[b] != 0 ? Vote::refine : votes[b];
  }

  void finish(Mesh& /*mesh*/, const std::string& /*stem*/, std::int64_t /*cycles*/) override {
    if (params_.report_timings && ranks::is_root())
      fmt::print("Radiation took {:.3g} s\n", seconds_);
  }

 private:
  RadiationParams params_;
  const Fluid& fluid_;
  Ledger& ledger_;
  Field energy_;
  RadiationStep step_;
  double longest_step_ = infinity, seconds_ = 0;

  // Of the step in hand.
  Mesh* mesh_ = nullptr;
  double dt_ = 0;
  StepOutcome outcome_;
};

}  // namespace

void register_diffusion(Reader& reader, Registry& registry) {
  std::optional<RadiationParams> params = read_diffusion(reader, registry);
  if (!params) return;
  Fields& fields = registry.fields;
  const int groups = registry.require<Optics>().groups();
  const Field energy = fields.add({.name = "rmg.Egroup",
                                   .components = groups,
                                   .flags = flag::independent | flag::one_copy | flag::fill_ghost,
                                   .unit = "erg/cm**3"});
  const Field flux = fields.add({.name = "rmg.Fgroup",
                                 .centring = Centring::face,
                                 .components = groups,
                                 .flags = flag::independent | flag::one_copy | flag::vector,
                                 .unit = "erg/(cm**2*s)"});
  fields.work_size += RadiationStep::work_size(groups, registry.mesh_spec.shape.dimensions);
  add_radiation_totals(registry, "multigroup_diffusion", "rmg.", energy, params->a,
                       "passes of Newton's method");
  auto package = std::make_unique<Diffusion>(std::move(*params), registry, energy, flux);
  fields.add(
      {.name = "rmg.kappa_cell",
       .components = groups,
       .unit = "1/cm",
       .derive = [&own = *package](const Mesh& mesh, Field field) { own.derive(mesh, field); }});
  registry.packages.push_back(std::move(package));
}

}  // namespace tumult
