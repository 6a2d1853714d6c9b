// A beam's power against time. It is linear between the given times, and zero beyond them.
#pragma once

#include <optional>

#include "deck/reader.hpp"
#include "package/columns.hpp"

namespace tumult {

class Pulse {
 public:
  // In seconds and erg/s. Times never fall.
  Pulse(std::vector<double> times, std::vector<double> powers);

  double start() const { return curve_.values[0].front(); }
  double peak() const { return curve_.peaks[1]; }
  double end() const { return curve_.values[0].back(); }
  double power(double time) const;
  double energy(double from, double to) const;

  // When the power has next changed by this part of its peak; or infinity.
  double next_change(double time, double part) const { return curve_.next_change(time, part); }

 private:
  Columns curve_;  // with a row of zero at either end
};

// That of a beam's block. It is nothing if its keys have errors, which are reported.
std::optional<Pulse> read_pulse(Reader& reader, const std::string& block);

}  // namespace tumult
