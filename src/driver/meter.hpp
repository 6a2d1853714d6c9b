// Measures the speed of a run, and reports it as the run goes.
#pragma once

#include "driver/clock.hpp"
#include "driver/requests.hpp"
#include "driver/run.hpp"

namespace tumult {

class Meter {
 public:
  Meter(const RunOptions& options, const TimeParams& params, const Mesh& mesh, const Clock& clock)
      : options_(options), params_(params), mesh_(mesh), clock_(clock) {}

  void report(bool done);  // before each step, and at the end
  void count_step();
  void count_remeshing(double seconds, bool changed);

  double seconds() const { return timer_.seconds(); }
  double remeshing_seconds() const { return remeshing_; }
  double speed() const { return zone_cycles_ / seconds(); }

 private:
  void print_line();

  const RunOptions& options_;
  const TimeParams& params_;
  const Mesh& mesh_;
  const Clock& clock_;

  Stopwatch timer_;
  double zone_cycles_ = 0, remeshing_ = 0;
  int steps_ = 0;

  // Since the last report.
  Stopwatch lap_;
  double lap_zone_cycles_ = 0, lap_remeshing_ = 0;
  bool mesh_changed_ = false;
};

}  // namespace tumult
