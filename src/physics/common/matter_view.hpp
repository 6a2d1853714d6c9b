// A cell's materials as whatever heats them sees them: at one temperature, each keeping its volume.
// If the electrons have a temperature of their own, it is they that are heated. This reads the
// stored closure, which every cell has if some package's traits say that it reads it.
#pragma once

#include <optional>

#include "matter/opacity.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// A grey absorption that tells a wall from the rest by its density.
struct PrescribedOpacity {
  double kappa = 0, wall_kappa = 0, wall_density = 0;  // cm^2/g, and g/cm^3

  TUMULT_INLINE double coefficient(double density) const {
    return density * (abs(density - wall_density) < 1e-6 * wall_density ? wall_kappa : kappa);
  }
};

// What a problem generator says of radiation.
struct ProblemRadiation {
  std::optional<double> temperature = 0;  // at the start; if none, the matter's
  std::function<double(bool inner, const Position&)> wall_temperature{};
  std::array<bool, 6> held_sides{};            // which have that temperature
  std::optional<PrescribedOpacity> opacity{};  // in place of the materials'
};

// What the materials provide.
struct Optics {
  std::vector<double> group_bounds;                           // Hz
  std::shared_ptr<OnDevice<Opacity>> absorption, scattering;  // by id
  bool depends_on_temperature;
  bool has_means, has_emission;  // whether Planck's mean, and that of emission, are their own
  ProblemRadiation problem{};

  int groups() const { return static_cast<int>(group_bounds.size()) - 1; }
};

// How opacities are taken.
struct OpacityLimits {
  double least_density = 0, most_density = infinity, least_temperature = 0,
         most_temperature = infinity;
  double dilution = 0;      // the weight of the opacity at a material's partial density
  bool prescribed = false;  // then only the next counts
  PrescribedOpacity given{};
};

// For each volume of the cell.
struct Heat {
  double energy, capacity;
};

struct MatterView {
  FluidView state;
  FieldView fractions, closed, electrons;
  DeviceSpan<const Eos> eos, electron_eos;
  DeviceSpan<const Ionisation> ionisations;

  MatterView(const Mesh& mesh, const Fluid& fluid) : MatterView(mesh, fluid, mesh.current()) {}
  MatterView(const Mesh& mesh, const Fluid& fluid, Part part)
      : state(fluid.view(mesh, part)),
        fractions(mesh.view(fluid.closure.fields.fraction, part)),
        closed(mesh.view(fluid.closure.fields.state, part)),
        electrons(fluid.materials.ionized() ? mesh.view(fluid.electrons.state, part) : FieldView{}),
        eos(fluid.materials.view().eos),
        electron_eos(fluid.materials.view().electron_eos),
        ionisations(fluid.materials.view().ionisations) {}

  TUMULT_INLINE bool ionized() const { return ionisations.data != nullptr; }
  TUMULT_INLINE Plasma plasma(int id) const { return {eos[id], electron_eos[id], ionisations[id]}; }

  TUMULT_INLINE double temperature(int b, const Int3& cell) const {
    return ionized() ? electrons(b)(cell, Electrons::temperature)
                     : closed(b)(cell, ClosedFields::temperature);
  }
  TUMULT_INLINE Temperatures temperatures(int b, const Int3& cell) const {
    return {closed(b)(cell, ClosedFields::temperature), temperature(b, cell)};
  }

  // body(id, volume fraction, own density)
  template <class Body>
  TUMULT_INLINE void for_each(int b, const Int3& cell, const Body& body) const {
    for (const int id : state.ids[b]) {
      const double fraction = fractions(b, id)(cell), mass = state.mass(b, id)(cell);
      if (fraction > 0 && mass > 0) body(id, fraction, mass / fraction);
    }
  }

  TUMULT_INLINE double density(int b, const Int3& cell) const {
    double sum = 0;
    for (const int id : state.ids[b]) sum += state.mass(b, id)(cell);
    return sum;
  }

  TUMULT_INLINE Heat heat(int b, const Int3& cell, double t) const {
    Heat sum{};
    for_each(b, cell, [&](int id, double fraction, double rho) {
      Lookup lookup;
      const Thermo own = ionized() ? plasma(id).electrons_at(rho, t) : eos[id].at(rho, t, lookup);
      sum = {sum.energy + fraction * rho * own.energy, sum.capacity + fraction * rho * own.de_dt};
    });
    return sum;
  }

  // The stored temperatures stay as they are.
  TUMULT_INLINE void add_heat(int b, const Int3& cell, double energy) const {
    state.energy(b)(cell) += static_cast<Real>(energy);
    if (ionized()) electrons(b)(cell, Electrons::energy) += static_cast<Real>(energy);
  }

  // The sum of volume fraction times rho kappa, in 1/cm.
  TUMULT_INLINE double coefficient(DeviceSpan<const Opacity> opacities, int b, const Int3& cell,
                                   double t, int group, Averaging mean = Averaging::rosseland,
                                   const OpacityLimits& limits = {}) const {
    const double kept = min(max(t, limits.least_temperature), limits.most_temperature);
    double sum = 0;
    for_each(b, cell, [&](int id, double fraction, double rho) {
      for (int diluted = 0; diluted < (limits.dilution > 0 ? 2 : 1); ++diluted) {
        const double density = min(max(diluted == 0 ? rho : fraction * rho, limits.least_density),
                                   limits.most_density);
        sum += (diluted == 0 ? (1 - limits.dilution) * fraction : limits.dilution) *
               opacities[id].coefficient(density, kept, group, mean);
      }
    });
    return sum;
  }
};

}  // namespace tumult
