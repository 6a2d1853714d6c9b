// What a package is. The driver calls each hook on every package, in the order of their phases.
#pragma once

#include <string>
#include <vector>

#include "mesh/update.hpp"

namespace tumult {

// All ranks must reach the same verdict.
struct Verdict {
  enum Kind {
    good,
    redo,    // the package can do better: after a step, with its stages checked; after a stage, now
    failed,  // the step must be shorter
  } kind = good;
  std::string why{};
};

// Where a package stands in every hook of a step. Packages of one phase keep the order in which
// they were registered.
enum class Phase {
  boundaries,
  sleep,  // decides which blocks the stages pass over
  flow,   // hydrodynamics
  radiation,
  plasma,  // exchange of heat, conduction and viscosity
  sources,
  observers,  // these change no field
};

// What the other packages may assume of one. The defaults are safe for any package.
struct Traits {
  Phase phase = Phase::sources;
  bool allows_sleep = false;   // it leaves a uniform state as it is
  bool adds_to_stages = true;  // its `update` changes the conserved variables of the fluid
  bool reads_closure = true;   // it uses a MatterView, so every cell's closure must be stored
};

// Those of a package that does none of these things.
constexpr Traits passive(Phase phase) { return {phase, true, false, false}; }

class Package {
 public:
  explicit Package(const Traits& own = {}) : traits(own) {}
  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;
  virtual ~Package() = default;

  const Traits traits;

  // Before `state_changed`, whenever a fresh run has filled the mesh with the initial state. After
  // Phase::flow, the cells are closed.
  virtual void initialise(Mesh& /*mesh*/) {}

  // Blocks were set up, restored, remeshed or distributed. `state_changed` follows.
  virtual void mesh_changed(Mesh& /*mesh*/, const MeshChange& /*change*/) {}

  // The current state was set by something other than a stage. It is `edited` if a split step
  // changed cells; otherwise blocks were set up, restored, remeshed or distributed.
  virtual void state_changed(Mesh& /*mesh*/, bool /*edited*/) {}

  // A fresh run's mesh and initial state are final.
  virtual void end_set_up(Mesh& /*mesh*/) {}

  // The longest stable step.
  virtual double time_step() const { return infinity; }

  // Once for each step, however often that is tried.
  virtual void begin_step(Mesh& /*mesh*/) {}

  // A stage. Its input has ghosts, and fluxes are corrected between levels before `update`. None of
  // these may allocate or wait for the device.
  virtual void begin_stage(const Stage& /*stage*/) {}
  virtual void store_fluxes(const Mesh& /*mesh*/, const Partition& /*blocks*/,
                            const Stage& /*stage*/) {}
  virtual void store_side_fluxes(const Mesh& /*mesh*/, const Stage& /*stage*/) {}
  virtual void update(const Mesh& /*mesh*/, const Partition& /*blocks*/, const Stage& /*stage*/) {}

  // Once every package has added to the stage's output.
  virtual void close_stage(const Mesh& /*mesh*/, const Partition& /*blocks*/,
                           const Stage& /*stage*/) {}

  // Called only when a step is being redone.
  virtual Verdict check_stage(Mesh& /*mesh*/, const Stage& /*stage*/) { return {}; }

  // After the stages, on the current state. Returns whether it changed that.
  virtual bool split_step(Mesh& /*mesh*/, double /*time*/, double /*dt*/) { return false; }

  // Launches what the next three need of the device and of other ranks. The state is `edited` if a
  // split step changed it.
  virtual void report_step(Mesh& /*mesh*/, bool /*edited*/, Readback& /*readback*/) {}

  // A step may be redone until `accept_step`. Staged fields are rolled back; a package must change
  // nothing else that lasts, its `one_copy` fields included, before then.
  virtual Verdict check_step(Mesh& /*mesh*/) { return {}; }
  // After `check_step`, a shorter length at which the step should be redone for its accuracy.
  virtual double accurate_step() const { return infinity; }
  // Follows `check_step` if a split step changed the state.
  virtual Verdict check_edits(Mesh& /*mesh*/) { return {}; }
  virtual void accept_step() {}

  // The clock has advanced by `dt`. The copy `before` still holds the start of the step, with
  // ghosts.
  virtual void end_step(Mesh& /*mesh*/, Part /*before*/, double /*dt*/) {}

  // Launches what `vote` and the next `begin_step` need to know of the current state. So that one
  // read serves all, this comes before `check_step` where it can, with the clock already advanced.
  // It is called again if the step is redone, or if the state changes before `vote`.
  virtual void measure(Mesh& /*mesh*/, Readback& /*readback*/) {}

  // Raises the votes of this rank's blocks, which start at `coarsen`.
  virtual void vote(Mesh& /*mesh*/, std::vector<Vote>& /*votes*/) {}

  // The run has reached its end. Files start with `stem`.
  virtual void finish(Mesh& /*mesh*/, const std::string& /*stem*/, std::int64_t /*cycles*/) {}
};

}  // namespace tumult
