// The plasma as light sees it, and what light leaves in each cell.
#pragma once

#include "exec/reducers.hpp"
#include "physics/common/fluid.hpp"
#include "physics/lasers/params.hpp"

namespace tumult {

// The values of one cell. Its density of electrons is `density` plus a slope times a coordinate for
// each used axis. That coordinate counts from the low face, but for a radius it is 1 / r^2.
struct Optical {
  enum Value {
    collisions,  // their rate, over the speed of light and the density of electrons
    heat,        // the energy that would double the temperature
    density,
    slopes,
  };
};

struct MediumView {
  Int3 cells;  // of a block
  int values;  // of `optical`, for each cell
  double* optical;
  double* temperature;  // of the electrons, before they were heated
  Tally* absorbed;      // in quanta of the rays' energy
  Tally* depth;         // the ordered_key of the greatest optical depth that a ray has met
  Tally* light;         // quanta, times the time spent over a width, over `light_scale`

  static constexpr double light_scale = 1024;

  TUMULT_INLINE std::int64_t index(int b, const Int3& cell) const {
    return ((std::int64_t{b} * cells.z + cell.z) * cells.y + cell.y) * cells.x + cell.x;
  }
};

class Medium {
 public:
  Medium(const MediumRules& rules, const Fluid& fluid, Fields& fields, int dimensions);

  // From the current state. It also clears what light has left.
  void update(Mesh& mesh);
  const MediumView& view() const { return view_; }

  // These need `update`. The first follows a trace.
  void spread_around_axis(const Mesh& mesh) const;
  void derive_nodes(const Mesh& mesh, Field nodes) const;
  double highest_density(const Mesh& mesh) const;

  // Fills a field with the density of electrons, ghosts included.
  Field find_densities(Mesh& mesh);

 private:
  MediumRules rules_;
  const Fluid& fluid_;
  Field electrons_;
  FieldList exchanged_;
  Array<double> optical_, temperature_;
  Array<Tally> absorbed_, depth_, light_;
  MediumView view_{};
};

}  // namespace tumult
