// What a deck says about the method of hydrodynamics.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/hydro/general.hpp"

namespace tumult {

struct HydroParams {
  double cfl, vol_frac_thresh, mass_frac_thresh;
  Method method;
  bool fixed_fluid;
  Statistics statistics;
};

// Asks the Fluid for the general scheme if the method needs it.
HydroParams read_hydro(Reader& reader, Registry& registry);

}  // namespace tumult
