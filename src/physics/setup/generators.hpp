// RIOT's problem generators that are formulas.
#pragma once

#include "deck/reader.hpp"
#include "package/registry.hpp"
#include "physics/setup/problem.hpp"

namespace tumult {

Problem read_shock_tube(Reader& reader, Registry& registry);
Problem read_free_fall(Reader& reader, Registry& registry);
Problem read_rayleigh_taylor(Reader& reader, Registry& registry);
Problem read_taylor_green(Reader& reader, Registry& registry);
Problem read_richtmyer_meshkov(Reader& reader, Registry& registry);

// Reports an error, and gives some gas, unless the deck has this material and it is an ideal gas.
Gas ideal_gas_of(Reader& reader, const Fluid& fluid, int material);

}  // namespace tumult
