// Brings copper and air to one pressure and temperature, in a cubic centimetre.
#include <cstdio>

#include "matter/closure/close.hpp"
#include "matter/library.hpp"

int main() {
  using namespace tumult;
  Mixture cell;
  cell.add(material_library().at("copper").eos, 4.5);  // g
  cell.add(material_library().at("air").eos, 0.01);
  const Closed closed = close_mixture(cell, cell.members(), {.energy = 1e9}, {});
  std::printf("pressure %.10g\ntemperature %.10g\ncopper's density %.10g\n", closed.pressure,
              closed.temperature, cell.density(0));
  return closed.converged ? 0 : 1;
}
