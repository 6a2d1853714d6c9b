// Takes one step of all packages: the Runge-Kutta stages, and the retries when a step goes wrong.
#pragma once

#include "package/registry.hpp"

namespace tumult {

// One stage: u = start + in_weight (u - start) + weight dt L(u, t + node dt).
struct StageRule {
  double in_weight, weight, node;
};

class Stepper {
 public:
  Stepper(const std::string& integrator, Registry& registry);

  int stages() const { return static_cast<int>(rules_.size()); }

  // Returns the length of the step taken. If none succeeds, throws a RunError and leaves the state
  // as it was.
  double step(Mesh& mesh, double time, double dt);

 private:
  Verdict attempt(Mesh& mesh, double time, double dt, bool checked);
  Verdict run_stages(Mesh& mesh, double time, double dt, bool checked);
  void run_stage(Mesh& mesh, const Stage& stage);
  void store_fluxes(const Mesh& mesh, const Stage& stage, bool early);
  void update(const Mesh& mesh, const Stage& stage, bool early);

  template <class Hook>
  Verdict worst_verdict(const Hook& hook);

  std::vector<StageRule> rules_;
  Registry& registry_;
  std::vector<Field> with_fluxes_, carried_;  // the second are staged, but no stage changes them
  int checked_steps_left_ = 0;                // only saves time: a checked step has the same result
};

}  // namespace tumult
