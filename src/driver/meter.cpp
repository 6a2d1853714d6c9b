#include "driver/meter.hpp"

#include <fmt/format.h>

#include "driver/console.hpp"

namespace tumult {

void Meter::report(bool done) {
  const auto is_due = [&](int interval) { return interval != 0 && clock_.cycle() % interval == 0; };
  if (options_.on_progress) {
    if (!done && steps_ > 0 && lap_.seconds() < 0.1) return;
    options_.on_progress({clock_.cycle(), clock_.time(), clock_.dt(), clock_.fraction_done(),
                          mesh_.total_blocks(), speed(), done});
    lap_ = {};
  } else if (!options_.quiet) {
    if (is_due(params_.ncycle_out)) print_line();
    if (is_due(params_.ncycle_out_mesh) || (params_.ncycle_out_mesh < 0 && mesh_changed_))
      say(describe_levels(mesh_));
    mesh_changed_ = false;
  }
}

void Meter::print_line() {
  const double all = lap_.seconds(), stepping = all - lap_remeshing_;
  std::string line = fmt::format(
      "cycle={} time={:.16e} dt={:.16e} zone-cycles/wsec_step={:.2e} wsec_total={:.2e} "
      "wsec_step={:.2e}",
      clock_.cycle(), clock_.time(), clock_.dt(), lap_zone_cycles_ / stepping, seconds(), stepping);
  if (mesh_.spec().refinement == Refinement::adaptive) {
    line += fmt::format(" zone-cycles/wsec={:.2e} wsec_AMR={:.2e}", lap_zone_cycles_ / all,
                        lap_remeshing_);
  }
  say(line);
  lap_ = {};
  lap_zone_cycles_ = lap_remeshing_ = 0;
}

void Meter::count_step() {
  zone_cycles_ += static_cast<double>(mesh_.cells());
  lap_zone_cycles_ += static_cast<double>(mesh_.cells());
  if (++steps_ != params_.perf_cycle_offset) return;
  timer_ = {};
  zone_cycles_ = remeshing_ = 0;
}

void Meter::count_remeshing(double seconds, bool changed) {
  remeshing_ += seconds;
  lap_remeshing_ += seconds;
  mesh_changed_ = mesh_changed_ || changed;
}

}  // namespace tumult
