// The time, the cycle and the choice of each step's length. The state lives in the ledger.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"

namespace tumult {

struct TimeParams {
  std::string integrator;
  double start_time, tlim;
  int nlim;
  double dt, dt_init, dt_init_fact, dt_force, dt_factor, dt_user, dt_floor, dt_ceil, dt_min, dt_max;
  bool dt_init_force;
  int dt_min_cycle_limit, dt_max_cycle_limit;
  int ncycle_out, ncycle_out_mesh, perf_cycle_offset;
};

TimeParams read_time_params(Reader& reader, const Registry& registry);

class Clock {
 public:
  Clock(TimeParams params, Ledger& ledger);

  double time() const { return time_; }
  std::int64_t cycle() const { return static_cast<std::int64_t>(cycle_); }
  double dt() const { return std::min(dt_, stop_ > time_ ? stop_ - time_ : dt_); }
  double fraction_done() const;
  // Whether the deck dictates the length of this step.
  bool is_forced() const {
    return params_.dt_force > 0 || dt_ <= params_.dt_floor ||
           (cycle() == 0 && params_.dt_init_force);
  }

  // The limit that the run has reached, in words; empty if it has reached none.
  std::string limit_reached() const;

  // The step is cut so as to land on `stop`, or on the time limit.
  void choose_step(double stable_step, double stop);

  // Throws a RunError if the step has been out of the deck's bounds for too long, or is too short
  // to move the time.
  void check_step() const;

  // After a step of this length, which is less than dt() if it was retried.
  void advance(double taken);

  // Calls `work` with the time and cycle that `advance` would give, and changes nothing.
  void preview(double taken, const std::function<void()>& work);

 private:
  double time_after(double taken) const { return taken == stop_ - time_ ? stop_ : time_ + taken; }

  TimeParams params_;
  double &time_, &cycle_, &previous_dt_;
  double &short_steps_, &long_steps_;  // in a row, at or beyond dt_min and dt_max
  double dt_ = 0;                      // before it is cut to land on stop_
  double stop_ = infinity;
};

}  // namespace tumult
