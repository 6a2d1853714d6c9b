// The opacities of cells, and the optical depth from each cell's centre to each of its faces.
#include "physics/radiation/coupling/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

// A larger coupling changes nothing that rounding could show, but would drown the rest of a cell's
// equation.
constexpr double most_coupling = 1e13;

struct CellOpacity {
  const MatterView& matter;
  const OpacityRules& rules;
  int b;
  Int3 cell;

  TUMULT_INLINE double absorption(double t, int g, Averaging mean) const {
    if (rules.limits.prescribed) return rules.limits.given.coefficient(matter.density(b, cell));
    return matter.coefficient(rules.absorption, b, cell, t, g, mean, rules.limits);
  }
  TUMULT_INLINE double scattering(double t, int g) const {
    if (rules.limits.prescribed) return 0;
    return matter.coefficient(rules.scattering, b, cell, t, g, Averaging::rosseland, rules.limits);
  }
  TUMULT_INLINE double total(double t, int g) const {
    return min(absorption(t, g, Averaging::rosseland) + scattering(t, g), 1e100);
  }
};

struct SetOpacities : RadiationWork {
  OpacityRules rules;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const CellOpacity own{matter, rules, b, at};
    const double t = cell(b, iterate_temperature, n);
    for (int g = 0; g < spectrum.groups; ++g) {
      const double rosseland = own.absorption(t, g, Averaging::rosseland),
                   absorbed = rules.mean == Averaging::rosseland ? rosseland
                                                                 : own.absorption(t, g, rules.mean);
      opacity(b, g, n) = min(rosseland + own.scattering(t, g), 1e100);
      coupling(b, g, n) = min(c * dt * absorbed, most_coupling);
      if (emission.components == 0) continue;
      emission(b, g, n) =
          absorbed > 0 ? min(own.absorption(t, g, Averaging::emission) / absorbed, 1e50) : 1;
    }
    if (rules.mean == Averaging::rosseland) return;

    // Light cannot be absorbed faster than it is stopped. Far from equilibrium, a Planck mean above
    // the total would leave negative intensities, and take more from a wall than the wall sends.
    for_each_emitted(b, n, t, [&](int g, double emitted, double /*slope*/) {
      const double light = energy(b, g, n);
      if (light > emitted)
        opacity(b, g, n) =
            max(opacity(b, g, n), coupling(b, g, n) / (c * dt) * (1 - emitted / light));
    });
  }
};

// Light crosses the two halves of a face in series, so each counts in full wherever the cells
// resolve the field. But a thick absorber takes light in, or gives it off, in a skin at its
// surface. Then the depth is that of a bare surface, and of the share of the cell that the skin has
// reached.
struct SetDepths : RadiationWork {
  OpacityRules rules;
  FaceRules faces;

  // A skin that light heats has its opacity at this part of the light's temperature. That gives the
  // steady flux into a cold solid whose opacity goes as 1 / T^3.
  static constexpr double skin_warmth = 0.75;

  struct Skin {
    double share, temperature;
  };

  TUMULT_INLINE double light_temperature(int b, int n) const {
    double sum = 0;
    for (int g = 0; g < spectrum.groups; ++g) sum += max(energy(b, g, n), 0.0);
    return sqrt(sqrt(sum / spectrum.a));
  }

  // By the heat that the cell has gained over what lies behind it.
  TUMULT_CALLED Skin heated_skin(int b, const Int3& at, int n, int ahead, int behind) const {
    const double t = cell(b, iterate_temperature, n), surface = light_temperature(b, ahead),
                 cold = min(light_temperature(b, behind), t);
    if (!(surface > t)) return {0, t};
    const double base = matter.heat(b, at, cold).energy,
                 full = matter.heat(b, at, surface).energy - base;
    return {full > 0 ? (matter.heat(b, at, t).energy - base) / full : 0,
            max(t, skin_warmth * surface)};
  }

  // Of the groups that the cell at n stops.
  TUMULT_INLINE double stopped_part(int b, int g, int n, double width) const {
    return min(opacity(b, g, n) * width, 1.0);
  }
  TUMULT_INLINE double stopped_light(int b, int n, int where, double width) const {
    double sum = 0;
    for (int g = 0; g < spectrum.groups; ++g)
      sum += stopped_part(b, g, n, width) * max(energy(b, g, where), 0.0);
    return sum;
  }

  // By how far the cell's own glow has fallen from that behind it towards that ahead.
  TUMULT_CALLED Skin cooled_skin(int b, int n, double outer, int behind, double width) const {
    const double t = cell(b, iterate_temperature, n), inner = stopped_light(b, n, behind, width);
    double glow = 0;
    for_each_emitted(b, n, t, [&](int g, double emitted, double /*slope*/) {
      glow += stopped_part(b, g, n, width) * emitted;
    });
    return {inner > glow && glow > outer ? (inner - glow) / (inner - outer) : 0, t};
  }

  TUMULT_INLINE void set_side(int b, const Int3& at, int n, int side) const {
    const int axis = side / 2, step = (2 * (side % 2) - 1) * grid.layout.strides[axis];
    const auto is_wall = [&](int which) {
      return kind_of(b, side_of(axis, at + which % 2 * unit(axis))) == Link::wall;
    };
    const auto is_dark = [&](int which) { return is_wall(which) && !is_lit(faces.walls[which]); };
    const bool wall = is_wall(side), whole = is_dark(side);
    const int ahead = n + step, behind = is_dark(side ^ 1) ? n : n - step;
    const double width = geometry(b).width[axis], own = stopped_light(b, n, n, width),
                 outer = whole ? own : stopped_light(b, n, ahead, width),
                 likeness = own == outer ? 1 : min(own, outer) / max(own, outer);
    Skin skin{-1, 0};
    for (int g = 0; g < spectrum.groups; ++g) {
      const double sigma = opacity(b, g, n), tau = sigma * width;
      double& depth = halves(b, side * spectrum.groups + g, n) = tau / 2;
      if (whole || !(depth > bare_surface && coupling(b, g, n) > 0)) continue;
      const double scattered =
          sqrt(max(c * dt * sigma / coupling(b, g, n), 1.0) / 3) - sqrt(1 / 3.0);
      const double surface = bare_surface + scattered +
                             (wall ? 0 : likeness * min(sigma, opacity(b, g, ahead)) * width);
      if (surface >= depth) continue;
      if (skin.share < 0)
        skin = outer > own ? heated_skin(b, at, n, ahead, behind)
                           : cooled_skin(b, n, outer, behind, width);
      const double skin_tau =
          skin.temperature > cell(b, iterate_temperature, n)
              ? width * CellOpacity{matter, rules, b, at}.total(skin.temperature, g)
              : tau;
      depth = min(depth, surface + min(max(skin.share, 0.0), 0.5) * skin_tau);
      if (depth < tau / 2) tally(Max<Tally>(), &report->has_skins, 1);
    }
  }

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int side = 0; side < 2 * grid.shape.dimensions; ++side) set_side(b, at, n, side);
  }
};

struct DeriveOpacity {
  MatterView matter;
  OpacityRules rules;
  OpacityPart part;
  FieldView result;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      const CellOpacity own{matter, rules, b, at.ijk};
      const double t = matter.temperature(b, at.ijk);
      for (int g = 0; g < result.components; ++g) {
        result(b)(at, g) = static_cast<Real>(
            (part == OpacityPart::scattering ? 0 : own.absorption(t, g, Averaging::rosseland)) +
            (part == OpacityPart::absorption ? 0 : own.scattering(t, g)));
      }
    });
  }
};

}  // namespace

void set_opacities(const RadiationWork& work, const OpacityRules& rules) {
  for_cells("opacities", work.grid, SetOpacities{work, rules});
}

void set_depths(const RadiationWork& work, const OpacityRules& rules, const FaceRules& faces) {
  for_cells("optical depths", work.grid, SetDepths{work, rules, faces});
}

void derive_opacity(const Mesh& mesh, const MatterView& matter, const OpacityRules& rules,
                    OpacityPart part, Field result) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("derive opacity", mesh.space(blocks.all, Domain::entire),
                          DeriveOpacity{matter, rules, part, mesh.view(result)});
}

}  // namespace tumult
