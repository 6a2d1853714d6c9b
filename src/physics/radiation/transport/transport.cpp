#include "physics/radiation/transport/transport.hpp"

#include "physics/radiation/coupling/totals.hpp"
#include "physics/radiation/transport/step.hpp"

namespace tumult {
namespace {

const std::string package_name = "radiation_transport";

class Transport : public Package {
 public:
  Transport(TransportParams params, Registry& registry, Field energy, Field intensity)
      : Package({.phase = Phase::radiation, .adds_to_stages = false}),
        params_(std::move(params)),
        ledger_(registry.ledger),
        step_(params_, registry.require<Fluid>(), registry.require<Optics>(), energy, intensity) {}

  OpacityRules opacity_rules() const { return step_.opacity_rules(); }

  void initialise(Mesh& mesh) override { step_.initialise(mesh); }

  void state_changed(Mesh& mesh, bool edited) override {
    if (edited) return;
    step_.refresh(mesh);
    longest_step_ = params_.step_ratio > 0
                        ? params_.step_ratio * params_.cfl * least_width(mesh) / params_.coupling.c
                        : infinity;
  }

  double time_step() const override {
    const double by_front = ledger_["transport/next_step"];
    return by_front > 0 ? min(longest_step_, by_front) : longest_step_;
  }

  bool split_step(Mesh& mesh, double time, double dt) override {
    mesh_ = &mesh;
    dt_ = dt;
    outcome_ = step_.take(mesh, time, dt);
    return true;
  }

  Verdict check_step(Mesh& /*mesh*/) override {
    return {outcome_.failure.empty() ? Verdict::good : Verdict::failed, outcome_.failure};
  }

  void accept_step() override {
    step_.commit(*mesh_);
    count_outcome(ledger_, outcome_);
    const double next = outcome_.next_step(dt_);
    ledger_["transport/next_step"] = next < infinity ? next : 0;
  }

 private:
  TransportParams params_;
  Ledger& ledger_;
  TransportStep step_;
  double longest_step_ = infinity;

  // Of the step in hand.
  Mesh* mesh_ = nullptr;
  double dt_ = 0;
  StepOutcome outcome_;
};

void describe(Registry& registry, const DirectionSet& set) {
  for (const Direction& ray : set.directions) {
    registry.numbers["radiation_transport/weights"].push_back(ray.weight);
    for (int axis = 0; axis < 3; ++axis)
      registry.numbers["radiation_transport/directions"].push_back(ray.n[axis]);
  }
}

}  // namespace

void register_transport(Reader& reader, Registry& registry) {
  std::optional<TransportParams> params = read_transport(reader, registry);
  if (!params) return;
  const Fluid& fluid = registry.require<Fluid>();
  Fields& fields = registry.fields;
  const int groups = registry.require<Optics>().groups();
  const Field energy = fields.add({.name = "c.c.rad.moments",
                                   .components = groups,
                                   .flags = flag::independent | flag::one_copy | flag::fill_ghost,
                                   .unit = "erg/cm**3"});
  const Field intensity = fields.add({.name = "c.c.rad.intensity",
                                      .components = groups * params->count(),
                                      .flags = flag::independent | flag::one_copy,
                                      .unit = "erg/cm**3"});
  fields.work_size +=
      TransportStep::work_size(*params, groups, registry.mesh_spec.shape.dimensions);
  describe(registry, params->set);
  add_radiation_totals(registry, package_name, "c.c.rad.", energy, params->coupling.a,
                       params->implicit ? "sweeps" : "substeps");
  auto package = std::make_unique<Transport>(std::move(*params), registry, energy, intensity);
  for (const auto& [name, part] : {std::pair{"c.c.rad.aa", OpacityPart::absorption},
                                   {"c.c.rad.ss", OpacityPart::scattering}}) {
    const auto derive = [&fluid, &own = *package, which = part](const Mesh& mesh, Field field) {
      derive_opacity(mesh, {mesh, fluid}, own.opacity_rules(), which, field);
    };
    fields.provide({.name = name, .components = groups, .unit = "1/cm", .derive = derive});
  }
  registry.packages.push_back(std::move(package));
}

}  // namespace tumult
