#include "driver/clock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"

namespace tumult {
namespace {

KeyRules step_limit(const char* help) {
  return {.preset = "inf", .range = or_infinite(positive), .unit = "s", .help = help};
}

const Schema<TimeParams> schema{
    "parthenon/time",
    OnResume::may_change,
    {{"integrator",
      &TimeParams::integrator,
      {.preset = "rk2",
       .choices = {"rk1", "rk2", "vl2", "rk3", "rk4"},
       .help = "Euler, Heun, midpoint, third-order SSP, or Ketcheson's five stages.",
       .fixed = true}},
     {"start_time",
      &TimeParams::start_time,
      {.preset = "0", .unit = "s", .help = "The time of the initial state.", .fixed = true}},
     {"tlim",
      &TimeParams::tlim,
      {.preset = "inf",
       .range = or_infinite({}),
       .unit = "s",
       .help = "The time at which the run ends."}},
     {"nlim",
      &TimeParams::nlim,
      {.preset = "-1", .help = "The cycle at which it ends; below 0, none."}},
     {"dt",
      &TimeParams::dt,
      {.preset = "inf",
       .range = or_infinite(positive),
       .unit = "s",
       .help = "Stands for the step before the first.",
       .fixed = true}},
     {"dt_init",
      &TimeParams::dt_init,
      {.preset = "inf",
       .range = or_infinite(positive),
       .unit = "s",
       .help = "The longest first step.",
       .fixed = true}},
     {"dt_init_fact",
      &TimeParams::dt_init_fact,
      {.preset = "1", .range = positive, .help = "A factor on the first step.", .fixed = true}},
     {"dt_init_force",
      &TimeParams::dt_init_force,
      {.preset = "false", .help = "Make the first step exactly `dt_init`.", .fixed = true}},
     {"dt_force",
      &TimeParams::dt_force,
      {.preset = "0",
       .unit = "s",
       .help = "If above 0, the length of every step that needs no retry."}},
     {"dt_factor",
      &TimeParams::dt_factor,
      {.preset = "2",
       .range = or_infinite(at_least(1)),
       .help = "The most by which a step exceeds the one before."}},
     {"dt_user", &TimeParams::dt_user, step_limit("The longest step.")},
     {"dt_ceil", &TimeParams::dt_ceil, step_limit("The longest step, like `dt_user`.")},
     {"dt_floor",
      &TimeParams::dt_floor,
      {.preset = "0",
       .range = at_least(0),
       .unit = "s",
       .help = "The shortest step, stable or not."}},
     {"dt_min",
      &TimeParams::dt_min,
      {.preset = "0",
       .range = at_least(0),
       .unit = "s",
       .help = "Fail when steps stay at or below this."}},
     {"dt_max", &TimeParams::dt_max, step_limit("Fail when steps stay at or above this.")},
     {"dt_min_cycle_limit",
      &TimeParams::dt_min_cycle_limit,
      {.preset = "10",
       .range = at_least(1),
       .help = "Steps in a row after which `dt_min` fails the run."}},
     {"dt_max_cycle_limit",
      &TimeParams::dt_max_cycle_limit,
      {.preset = "1",
       .range = at_least(1),
       .help = "Steps in a row after which `dt_max` fails the run."}},
     {"ncycle_out",
      &TimeParams::ncycle_out,
      {.preset = "1", .range = at_least(0), .help = "Cycles between lines of the log; 0 is none."}},
     {"ncycle_out_mesh",
      &TimeParams::ncycle_out_mesh,
      {.preset = "0",
       .range = at_least(-1e9),
       .help = "Cycles between counts of the blocks on each level; if negative, also after each "
               "change."}},
     {"perf_cycle_offset",
      &TimeParams::perf_cycle_offset,
      {.preset = "0", .range = at_least(0), .help = "Cycles left out of the measured speed."}}}};

}  // namespace

TimeParams read_time_params(Reader& reader, const Registry& registry) {
  TimeParams params = reader.read(schema);
  if (registry.end_time) {
    if (params.tlim >= 0 && std::isfinite(params.tlim))
      reader.warning(schema.block, "tlim", "ignored: the problem sets its own end");
    params.tlim = params.start_time + *registry.end_time;
  } else if (params.tlim < params.start_time) {
    reader.error(schema.block, "tlim", "is before start_time");
  }
  if (params.dt_init_force && !std::isfinite(params.dt_init))
    reader.error(schema.block, "dt_init_force", "needs dt_init");
  return params;
}

Clock::Clock(TimeParams params, Ledger& ledger)
    : params_(std::move(params)),
      time_(ledger["clock/time"]),
      cycle_(ledger["clock/cycle"]),
      previous_dt_(ledger["clock/previous_dt"]),
      short_steps_(ledger["clock/short_steps"]),
      long_steps_(ledger["clock/long_steps"]) {
  if (cycle() > 0) return;
  time_ = params_.start_time;
  previous_dt_ = params_.dt;
}

double Clock::fraction_done() const {
  if (!limit_reached().empty()) return 1;
  return std::max((time_ - params_.start_time) / (params_.tlim - params_.start_time),
                  params_.nlim > 0 ? cycle_ / params_.nlim : 0);
}

std::string Clock::limit_reached() const {
  if (time_ >= params_.tlim) return "reached the time limit";
  return params_.nlim >= 0 && cycle() >= params_.nlim ? "reached the cycle limit, nlim" : "";
}

void Clock::choose_step(double stable_step, double stop) {
  // A stop that misses the limit only by rounding would leave a sliver of a step.
  stop_ = params_.tlim - stop > 1e-12 * (stop - params_.start_time) ? stop : params_.tlim;
  dt_ = std::min({params_.dt_factor * previous_dt_, stable_step, params_.dt_user});
  if (cycle() == 0) dt_ = params_.dt_init_fact * std::min(dt_, params_.dt_init);
  dt_ = std::max(params_.dt_floor, std::min(dt_, params_.dt_ceil));
  if (dt_ == infinity) dt_ = params_.tlim - params_.start_time;
  if (cycle() == 0 && params_.dt_init_force) dt_ = params_.dt_init;
  if (params_.dt_force > 0) dt_ = params_.dt_force;
}

void Clock::check_step() const {
  const auto fail = [&](const std::string& why) {
    throw RunError(fmt::format("the time step, {:.6g}, {}", dt_, why));
  };
  if (dt_ <= params_.dt_min && short_steps_ + 1 >= params_.dt_min_cycle_limit) {
    fail(fmt::format("has been at or below parthenon/time/dt_min for {} cycles", short_steps_ + 1));
  }
  if (dt_ >= params_.dt_max && long_steps_ + 1 >= params_.dt_max_cycle_limit) {
    fail(fmt::format("has been at or above parthenon/time/dt_max for {} cycles", long_steps_ + 1));
  }
  if (!std::isfinite(dt())) fail("has no limit: set parthenon/time/tlim or dt_user");
  if (!(time_ + dt() > time_)) fail("is too short to advance the time");
}

void Clock::advance(double taken) {
  short_steps_ = dt_ <= params_.dt_min ? short_steps_ + 1 : 0;
  long_steps_ = dt_ >= params_.dt_max ? long_steps_ + 1 : 0;
  previous_dt_ = taken < dt() ? taken : dt_;
  time_ = time_after(taken);
  ++cycle_;
}

void Clock::preview(double taken, const std::function<void()>& work) {
  const double time = std::exchange(time_, time_after(taken));
  ++cycle_;
  const auto restore = [&] {
    time_ = time;
    --cycle_;
  };
  try {
    work();
  } catch (...) {
    restore();
    throw;
  }
  restore();
}

}  // namespace tumult
