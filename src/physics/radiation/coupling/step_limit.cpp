#include "physics/radiation/coupling/step_limit.hpp"

namespace tumult {
namespace {

// What a step aims at: see StepOutcome::Changes. One that exceeds an aim threefold is redone.
constexpr double heating_aim = 0.25, cooling_aim = 0.02, most_excess = 3;
// While the changes exceed this part of their aims, a step is at most this part of the time so far.
constexpr double slight = 0.1, part_of_age = 0.2;
constexpr double drive_aim = 0.05;  // of its peak

}  // namespace

StepLimit::StepLimit(const RadiationParams& params, const Columns& drives, Registry& registry,
                     const std::string& name)
    : params_(params),
      drives_(drives),
      fluid_(registry.require<Fluid>()),
      ledger_(registry.ledger),
      time_(registry.time()),
      next_step_(ledger_[name + "/next_step"]),
      elapsed_(ledger_[name + "/elapsed"]) {}

void StepLimit::state_changed(const Mesh& mesh, const OpacityRules& rules, Field energy) {
  if (params_.force)
    by_pressure_ = fluid_.flow.cfl / radiative_cfl_rate(mesh, {mesh, fluid_}, rules, energy);
}

double StepLimit::time_step() const {
  return min(min(by_pressure_, next_step_ > 0 ? next_step_ : infinity),
             max(drives_.next_change(time_, drive_aim) - time_, shortest()));
}

void StepLimit::record(StepOutcome outcome, double dt) {
  outcome_ = std::move(outcome);
  dt_ = dt;
  passes_ += outcome_.passes;
  iterations_ += outcome_.iterations;
}

Verdict StepLimit::verdict() const {
  return {outcome_.failure.empty() ? Verdict::good : Verdict::failed, outcome_.failure};
}

double StepLimit::excess() const {
  if (!params_.heats) return 0;
  const auto [heating, brightening, cooling] = outcome_.changes;
  return max(max(heating, brightening) / heating_aim, cooling / cooling_aim);
}

// A change that no step could resolve must not bring the run to a halt.
double StepLimit::shortest() const { return 1e-4 * elapsed_; }

// The changes of a step that is far too long have saturated, so they understate its excess.
double StepLimit::accurate_step() const {
  const double over = outcome_.outran_front() ? 8 : excess();
  if (elapsed_ == 0 && over > most_excess * slight) return dt_ * slight / (over * max(over, 1.0));
  return over > most_excess ? max(dt_ / (over * over), shortest()) : infinity;
}

void StepLimit::accept() {
  ledger_["radiation_passes"] += std::exchange(passes_, 0);
  ledger_["radiation_iterations"] += std::exchange(iterations_, 0);
  ledger_["radiation_long_steps"] += outcome_.beyond_limits ? 1 : 0;
  ledger_["radiation_braked_steps"] += outcome_.braked ? 1 : 0;
  ledger_["radiation_repairs"] += static_cast<double>(outcome_.negative_cells);
  ledger_["radiation_repaired"] += outcome_.repaired_energy;
  elapsed_ += dt_;
  const double change = outcome_.temperature_change;
  double next = outcome_.next_step(dt_);
  if (excess() > 1e-100) {
    const double aimed = dt_ / excess();
    next = min(next, max(min(aimed, max(slight * aimed, part_of_age * elapsed_)), shortest()));
  }
  if (change > 1e-100)
    next = min(next, dt_ * max(params_.step.change / change, 1 / params_.step.reduction));
  next_step_ = next < infinity ? next : 0;
}

}  // namespace tumult
