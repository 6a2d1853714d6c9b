#include "physics/common/fluid.hpp"

namespace tumult {

double least_energy_of(const Eos& eos) {
  double least = infinity;
  Lookup lookup;
  for (int n = -40; n <= 16; ++n) {
    const double rho = std::ldexp(1, n / 2) * (n % 2 == 0 ? 1 : 1.4);
    if (eos.admits(rho)) least = min(least, eos.at(rho, 0, lookup).energy);
  }
  return min(least, 0.0);
}

void Fluid::use_general_scheme(Fields& fields) {
  if (general) return;
  general = true;
  constexpr unsigned staged = flag::independent | flag::fill_ghost;
  const unsigned evolution = closure == Closure::pressure ? flag::fused : flag::rewritten;
  closed = {fields.add({.name = "closed.fraction",
                        .flags = staged | flag::sparse | evolution,
                        .unit = "1",
                        .prolongation = Prolongation::own}),
            fields.add({.name = "closed.energy",
                        .flags = staged | flag::sparse | flag::rewritten,
                        .unit = "erg/cm**3",
                        .prolongation = Prolongation::own}),
            fields.add({.name = "closed.state",
                        .components = ClosedFields::components,
                        .flags = staged | flag::rewritten})};
}

Field Fluid::add_rider(Fields& fields, const std::string& label, const std::string& suffix,
                       IdSet carrier) {
  use_general_scheme(fields);
  riders.push_back(
      {fields.add({.name = label + suffix,
                   .flags = flag::independent | flag::conserved | flag::fill_ghost | flag::fused,
                   .unit = carrier.empty() ? "1" : "g/cm**3",
                   .prolongation = Prolongation::own}),
       carrier});
  rider_labels.push_back(label);
  return riders.back().field;
}

}  // namespace tumult
