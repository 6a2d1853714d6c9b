// What becomes of the light that the cells have absorbed.
#pragma once

#include "physics/lasers/medium.hpp"

namespace tumult {

// Gives it to the electrons of the current state.
void heat_electrons(const Mesh& mesh, const Fluid& fluid, const MediumRules& rules,
                    const MediumView& medium, double quantum);

// How the heated cells have changed. The sums are over cells, weighted with their quanta.
struct Heating {
  Tally absorbed;
  Tally change;       // the sum of the change of temperature over the higher of the two
  Tally temperature;  // the sum of its logarithm over `log_scale`
  Tally opaque_rise;  // the ordered_key of the largest rise in an opaque cell, over that allowed

  static constexpr double log_scale = 64;
};

// Once the cells have been closed again. Rises count against at least `usual_temperature`.
void measure_heating(const Mesh& mesh, const Fluid& fluid, const HeatingRules& rules,
                     const MediumView& medium, double usual_temperature, Array<Heating>& result);

enum class LaserField { deposition, energy_density, depth };

// Fills the interior of a field, after Tracer::survey.
void derive_light(const Mesh& mesh, const MediumView& medium, double quantum, LaserField which,
                  Field field);

}  // namespace tumult
