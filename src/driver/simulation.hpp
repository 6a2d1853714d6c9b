// The time loop.
#pragma once

#include "driver/folder.hpp"
#include "driver/meter.hpp"
#include "driver/plan.hpp"
#include "driver/repairs.hpp"
#include "driver/stepper.hpp"
#include "io/outputs.hpp"

namespace tumult {

class Simulation {
 public:
  // Sets up the initial state, or restores the checkpoint's. Throws an InputError if it cannot.
  Simulation(const Plan& plan, const RunOptions& options);

  // If the run fails, the last good state goes to a checkpoint before the RunError is thrown.
  Summary run(Requests& requests, Folder& folder);

  // Writes the outputs marked for analysis, and takes no step.
  Summary analyse();

 private:
  // What remains to be done between two steps. A run that outgrows its memory stops in between, and
  // goes on from there when it is resumed.
  enum class Due { nothing, ids, remeshing };

  void generate();
  std::vector<Vote> votes();
  void measure(Readback& readback);
  bool tend_mesh(ranks::Reduction* reduction);
  void mesh_changed();
  void state_changed();
  void give_notices();
  void choose_step(const Outputs& outputs);
  std::string write_outputs(Requests& requests, Meter& meter, Outputs& outputs);
  std::string advance(Requests& requests, Meter& meter, Outputs& outputs);
  std::map<std::string, double> measure_columns();
  RunState state(const Meter& meter) const;

  bool is_adaptive() const { return mesh_.spec().refinement == Refinement::adaptive; }
  Due due() const { return static_cast<Due>(due_); }
  void set_due(Due due) { due_ = static_cast<int>(due); }

  const Plan& plan_;
  const RunOptions& options_;
  Registry& registry_;
  Mesh mesh_;
  Clock clock_;
  Stepper stepper_;
  RepairWatch repairs_;
  double& due_;
  std::size_t notices_given_ = 0;
  std::int64_t measured_ = -1;    // the edition of the state
  double measuring_seconds_ = 0;  // in the step just taken
};

}  // namespace tumult
