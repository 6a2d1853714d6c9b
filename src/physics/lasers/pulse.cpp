#include "physics/lasers/pulse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/number.hpp"
#include "package/column_file.hpp"

namespace tumult {
namespace {

constexpr double nanosecond = 1e-9, joule = 1e7;

struct PulseKeys {
  std::vector<double> times, powers;
  std::optional<std::string> file, shared;
  double delay;
  std::optional<double> energy;
};

const Schema<PulseKeys> schema{
    "laserN",
    OnResume::may_change,
    {{"time_ns",
      &PulseKeys::times,
      {.preset = "",
       .range = {-1e30, 1e30},
       .unit = "ns",
       .help = "The times of the pulse, two or more. One that is given twice makes a jump."}},
     {"power_watts",
      &PulseKeys::powers,
      {.preset = "",
       .range = {0, 1e60},
       .unit = "W",
       .help = "The power at those times. It is linear between them, and 0 beyond them."}},
     {"pulse_file",
      &PulseKeys::file,
      {.help = "A file of time and power, in place of the two lists.", .is_file = true}},
     {"pulse",
      &PulseKeys::shared,
      {.help = "The block whose pulse this beam shares, in place of its own."}},
     {"delay_ns",
      &PulseKeys::delay,
      {.preset = "0",
       .range = {-1e30, 1e30},
       .unit = "ns",
       .help = "Is added to the pulse's times."}},
     {"energy_joules",
      &PulseKeys::energy,
      {.range = {0, 1e60, true},
       .unit = "J",
       .help = "The power is scaled so that the pulse has this energy."}}}};

struct Curve {
  std::vector<double> times, powers;
};

Curve read_file(const std::string& path) {
  const ColumnFile file =
      read_curve(path, {time_in_units(nanosecond), Quantity{"power",
                                                            {{"erg", 1},
                                                             {"mW", 1e-3 * joule},
                                                             {"W", joule},
                                                             {"watt", joule},
                                                             {"watts", joule},
                                                             {"kW", 1e3 * joule},
                                                             {"MW", 1e6 * joule},
                                                             {"GW", 1e9 * joule},
                                                             {"TW", 1e12 * joule},
                                                             {"PW", 1e15 * joule},
                                                             {"gigawatts", 1e9 * joule},
                                                             {"terawatts", 1e12 * joule}},
                                                            joule}});
  file.refuse_negative(1, "the power");
  if (file.row_lines.size() < 2) throw InputError(path + ": a pulse has at least two rows");
  return {file.columns.values[0], file.columns.values[1]};
}

Curve read_lists(Reader& reader, const std::string& block, const PulseKeys& keys) {
  const auto fall = std::ranges::is_sorted_until(keys.times);
  if (keys.times.size() < 2) {
    reader.error(block, "time_ns",
                 "needs two or more times, unless there is a pulse_file or pulse");
  } else if (fall != keys.times.end()) {
    reader.error(block, "time_ns",
                 fmt::format("runs backwards, from {:g} to {:g}", fall[-1], *fall));
  } else if (keys.times.front() == keys.times.back()) {
    reader.error(block, "time_ns", "the pulse must last some time");
  } else if (keys.powers.size() != keys.times.size()) {
    reader.error(
        block, "power_watts",
        fmt::format("has {} values, but time_ns has {}", keys.powers.size(), keys.times.size()));
  }
  Curve curve{keys.times, keys.powers};
  for (double& time : curve.times) time *= nanosecond;
  for (double& power : curve.powers) power *= joule;
  return curve;
}

std::optional<Curve> read_own_or_shared(Reader& reader, const std::string& block, bool may_share) {
  const PulseKeys keys = reader.read(schema, block);
  if (keys.shared)
    reader.refuse(block, {"time_ns", "power_watts", "pulse_file"}, "the key pulse gives the pulse");
  else if (keys.file)
    reader.refuse(block, {"time_ns", "power_watts"}, "pulse_file gives the pulse");
  if (keys.shared && !may_share)
    reader.error(block, "pulse", "a shared pulse must be given in its own block");
  else if (keys.shared && !reader.has_block(*keys.shared))
    reader.error(block, "pulse", "there is no block " + in_quotes(*keys.shared));
  if (reader.has_errors_in(block)) return std::nullopt;
  std::optional<Curve> curve;
  try {
    curve = keys.shared ? read_own_or_shared(reader, *keys.shared, false)
            : keys.file ? read_file(*keys.file)
                        : read_lists(reader, block, keys);
  } catch (const InputError& error) {
    reader.error(block, "pulse_file", error.what());
  }
  if (!curve || reader.has_errors_in(block)) return std::nullopt;
  const double energy = Pulse(curve->times, curve->powers).energy(-infinity, infinity);
  if (!(energy > 0 && energy < 1e100)) {
    reader.error(block, keys.file ? "pulse_file" : "power_watts",
                 energy > 0 ? "the pulse has too much energy" : "the beam has no power");
    return std::nullopt;
  }
  if (const double span = curve->times.back() - curve->times.front(); span < 2e-15) {
    reader.error(block, keys.file ? "pulse_file" : "time_ns",
                 fmt::format("the pulse lasts {:.3g} s, which is no longer than a cycle of light; "
                             "its times are in ns",
                             span));
    return std::nullopt;
  }
  for (double& time : curve->times) time += keys.delay * nanosecond;
  for (double& power : curve->powers) power *= keys.energy ? *keys.energy * joule / energy : 1;
  return curve;
}

}  // namespace

Pulse::Pulse(std::vector<double> times, std::vector<double> powers) {
  times.insert(times.begin(), times.front());
  times.push_back(times.back());
  powers.insert(powers.begin(), 0);
  powers.push_back(0);
  curve_.peaks = {0, std::ranges::max(powers)};
  curve_.values = {std::move(times), std::move(powers)};
}

// The pulse is on at both of its ends.
double Pulse::power(double time) const {
  const std::vector<double>&times = curve_.values[0], &powers = curve_.values[1];
  if (time == times.front()) return powers[1];
  return time == times.back() ? powers.end()[-2] : curve_.at(1, time);
}

double Pulse::energy(double from, double to) const {
  const std::vector<double>&times = curve_.values[0], &powers = curve_.values[1];
  double sum = 0;
  for (std::size_t n = max<std::size_t>(std::ranges::upper_bound(times, from) - times.begin(), 1);
       n < times.size() && times[n - 1] < to; ++n) {
    const double begin = max(times[n - 1], from), end = min(times[n], to);
    if (end > begin)
      sum +=
          (end - begin) * between(powers[n - 1], powers[n],
                                  (0.5 * (begin + end) - times[n - 1]) / (times[n] - times[n - 1]));
  }
  return sum;
}

std::optional<Pulse> read_pulse(Reader& reader, const std::string& block) {
  std::optional<Curve> curve = read_own_or_shared(reader, block, true);
  if (!curve) return std::nullopt;
  return Pulse(std::move(curve->times), std::move(curve->powers));
}

}  // namespace tumult
