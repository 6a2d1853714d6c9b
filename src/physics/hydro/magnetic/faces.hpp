// Solves and stores the faces. The fluid is reconstructed as in faces/pure.hpp.
#pragma once

#include "physics/hydro/faces/portions.hpp"
#include "physics/hydro/magnetic/bulk.hpp"
#include "physics/hydro/magnetic/ranges.hpp"
#include "physics/hydro/magnetic/stage.hpp"
#include "physics/hydro/riemann/hlld.hpp"
#include "physics/hydro/riemann/shocks.hpp"

namespace tumult {

// The `tuned` kernel is for HLLD in plain blocks of one gas, with a slope in every cell.
template <int reach, bool gas, bool tuned>
struct MagneticFaces : MagneticArguments {
  using Method = ReconOfReach<reach>;

  struct Cell {
    MagneticState state;
    Real normal;  // on its low face
  };

  static constexpr ScratchNeed need{
      .values = reals_in<Cell, Real, MagneticState, MagneticState> +
                max(max(bulk_scratch, reals_in<MagneticFlux, Fan, BothFaces<BehindFastWave>>),
                    edge_scratch<Method>(9)),
      .halo = reach};

  // The lines along x pass through every cell that touches an edge, and leave what those need.
  template <class Line, class Cells>
  TUMULT_INLINE void read_cells(const Line& line, int b, Cells& cells) const {
    constexpr int axis = Line::axis;
    const FieldOnFaces on_faces = field(b);
    const BlockView normal = on_faces.faces.element(axis);
    const Inertia inert = inertia(b);
    for_bulk<gas>(line.all(), in, b, [&](auto at, FaceState own) {
      const Tangential along{on_faces.centred((axis + 1) % 3, at.ijk),
                             on_faces.centred((axis + 2) % 3, at.ijk)};
      if constexpr (!gas) {
        own.bulk.density = inert(own.bulk.density, own.bulk.modulus, 2 * on_faces.energy(at.ijk));
      }
      cells.set(at, {{own.bulk, own.velocity, along}, normal(at.ijk)});
    });
    line.barrier();
    if constexpr (axis == 0) {
      const BlockView kept = in_cells(b);
      const auto keep = [&](auto at) {
        const MagneticState own = cells(at).state;
        const Real3 v = own.velocity,
                    f = own.field.template with_normal<0>(on_faces.centred(0, at.ijk));
        kept.set_vector(at, {f.y * v.z - f.z * v.y, f.z * v.x - f.x * v.z, f.x * v.y - f.y * v.x});
        kept(at, Magnetic::inverse_density) = reciprocal(own.bulk.density);
      };
      if (shape.dimensions == 1) return;
      inner(line.faces(), keep);
      inner_on_plane<0>(line.sloped(), -1, keep);
    }
  }

  // As Fractions::set_rules.
  template <class Line, class Orders>
  TUMULT_INLINE void set_orders(const Line& line, int b, Orders& orders) const {
    const Real order = method.recon == Recon::constant ? 0 : 1;
    sweep(line.sloped(), [&](auto at) { orders.set(at, order); });
    if (!is_troubled(b)) return;
    const BlockView flagged = troubled(b);
    inner(line.sloped(), [&](auto at) {
      orders.set(at,
                 flagged(Line::below(at)) + flagged(at) + flagged(Line::above(at)) > 0 ? 0 : order);
    });
  }

  template <class Line, class Cells, class Low, class High>
  TUMULT_INLINE void reconstruct_faces(const Line& line, int b, const Cells& cells, Low& low,
                                       High& high) const {
    auto orders = own_scratch<Real>(line.all());
    if constexpr (!tuned) set_orders(line, b, orders);
    const Method chosen(method.recon);
    const auto edges_of = [&](Real theta, auto member) {
      return reconstruct(line, chosen, theta, steps_of<Line>([&cells, member](auto at) {
                           return member(cells(at).state);
                         }));
    };
    using State = const MagneticState&;
    const auto velocity_at = [&cells](auto at) { return cells(at).state.velocity; };
    const FaceVelocities<Line, Method, decltype(velocity_at)> velocities(line, chosen, velocity_at);
    const auto densities = edges_of(cautious, [](State cell) { return cell.bulk.density; });
    const auto energies = edges_of(cautious, [](State cell) { return cell.bulk.energy; });
    const auto nexts = edges_of(sharp, [](State cell) { return cell.field.next; });
    const auto lasts = edges_of(sharp, [](State cell) { return cell.field.last; });
    const IdealGas own = in.gases[in.fluid.ids[b].front()];
    const auto fill = [&](const auto& pressures, const auto& moduli) {
      sweep(line.sloped(), [&](auto at) {
        const MagneticState cell = cells(at).state;
        const Real order = tuned ? 1 : orders(at);
        const Edges rho = kept_positive<reach>(densities(at), cell.bulk.density),
                    u = gas ? kept_positive<reach>(energies(at), cell.bulk.energy) : energies(at),
                    any_modulus = moduli(at),
                    modulus = kept_positive<reach>(any_modulus, cell.bulk.modulus),
                    p = pressures(at), next = nexts(at), last = lasts(at);
        const Real p_order = reach == 2 || modulus.high == any_modulus.high ? order : 0;
        const BothFaces<Real3> v = velocities(at, order);
        const auto on_face = [&](Real Edges::*side, const Real3& velocity) {
          const Real energy = cell.bulk.energy + order * u.*side;
          return MagneticState{
              {cell.bulk.density + order * rho.*side, energy,
               gas ? own.pressure_from_u(energy) : cell.bulk.pressure + p_order * p.*side,
               gas ? own.modulus_from_u(energy) : cell.bulk.modulus + order * modulus.*side},
              velocity,
              cell.field + order * Tangential{next.*side, last.*side}};
        };
        low.set(at, on_face(&Edges::low, v.low));
        high.set(at, on_face(&Edges::high, v.high));
      });
    };
    if constexpr (gas) {
      const auto unused = [](auto /*at*/) { return Edges{}; };
      fill(unused, unused);
    } else {
      const auto pressures = edges_of(cautious, [](State cell) { return cell.bulk.pressure; });
      const auto moduli = edges_of(cautious, [](State cell) { return cell.bulk.modulus; });
      fill(pressures, moduli);
    }
  }

  // Around a current that is narrower than the first ring, the field falls as 1 / r, but the
  // limiter sees a peak and leaves it flat. The outer face then takes the mean of r B in the first
  // two rings.
  template <class Line, class Cells, class High>
  TUMULT_INLINE void limit_first_ring(const Line& line, const Cells& cells, High& high) const {
    inner_on_plane<0>(line.sloped(), 0, [&](auto at) {
      MagneticState face = high(at);
      const Real mean =
          0.25_r * cells(at).state.field.last + 0.75_r * cells(Line::above(at)).state.field.last;
      face.field.last = minmod(face.field.last, mean);
      high.set(at, face);
    });
    line.barrier();
  }

  template <class Line, class Fluxes>
  TUMULT_INLINE void store(const Line& line, int b, const Fluxes& fluxes) const {
    const BlockView kept = solved_faces(b).element(Line::axis);
    inner(line.faces(), [&](auto at) {
      const MagneticFlux flux = fluxes(at);
      kept(at.ijk, Magnetic::mass) = flux.mass;
      for (int c = 0; c < 3; ++c) kept(at.ijk, Magnetic::momentum + c) = flux.momentum[c];
      kept(at.ijk, Magnetic::energy) = flux.energy;
      kept(at.ijk, Magnetic::electric_next) = flux.field.last;
      kept(at.ijk, Magnetic::electric_last) = -flux.field.next;
      if constexpr (!gas) kept(at.ijk, Magnetic::transport) = flux.transport;
    });
  }

  template <int axis, class Range>
  TUMULT_INLINE void solve_axis(const Range& range, int b) const {
    using Along = Line<axis, reach, 0, Range>;
    const Along line{range};
    auto cells = scratch<Cell>(line.all());
    auto low = own_scratch<MagneticState>(line.all());
    auto high = scratch<MagneticState>(line.all());
    read_cells(line, b, cells);
    reconstruct_faces(line, b, cells, low, high);
    line.barrier();
    if constexpr (axis == 0) {
      if (has_axis && info[b].geometry.radial.first == 0) limit_first_ring(line, cells, high);
    }
    auto fluxes = own_scratch<MagneticFlux>(line.all());
    const auto for_faces = [&](const auto& body) {
      sweep(line.faces(),
            [&](auto at) { body(at, high(Along::below(at)), low(at), cells(at).normal); });
    };
    using State = const MagneticState&;
    if (!tuned && gas && method.riemann != Riemann::hlld) {
      const bool central = method.riemann == Riemann::mhd_llf;
      for_faces([&](auto at, State l, State r, Real normal) {
        fluxes.set(at, flux_hlle<axis>(l, r, normal, central));
      });
    } else {
      auto fans = own_scratch<Fan>(line.all());
      auto behind = own_scratch<BothFaces<BehindFastWave>>(line.all());
      for_faces([&](auto at, State l, State r, Real normal) {
        fans.set(at, fan_of<axis>(l, r, normal));
      });
      for_faces([&](auto at, State l, State r, Real normal) {
        const Fan fan = fans(at);
        behind.set(at, {behind_fast_wave<axis>(l, normal, fan.low, fan.contact),
                        behind_fast_wave<axis>(r, normal, fan.high, fan.contact)});
      });
      for_faces([&](auto at, State l, State r, Real normal) {
        fluxes.set(at, flux_hlld<axis>(l, r, normal, fans(at), behind(at).low, behind(at).high));
      });
    }
    if (!gas && !is_plain(b)) {
      for_faces([&](auto at, State l, State r, Real /*normal*/) {
        MagneticFlux flux = fluxes(at);
        const Amounts carried =
            amounts_carried(flux.transport, {l.bulk, l.velocity}, {r.bulk, r.velocity});
        flux.momentum = flux.momentum - carried.momentum;
        flux.energy -= carried.energy;
        fluxes.set(at, flux);
      });
    }
    store(line, b, fluxes);
    const BlockView energy = in.fluid.energy(b);
    const Tally now = stamp;
    inner_tally(line.faces(), Max<Tally>(), &marks[b].steep, [&](auto at) {
      return is_steep(energy, at, unit(axis), 0) ? now : Max<Tally>::identity;
    });
  }

  template <int axis, class Range>
  TUMULT_INLINE void along(const Range& range, int b) const {
    if (axis >= shape.dimensions) return;
    Box faces = shape.interior().grown(shape.used());
    faces.lo[axis] = 0;
    within(faces, range, [&](const Range& part) { solve_axis<axis>(part, b); });
  }

  template <class Range>
  TUMULT_INLINE void operator()(const Range& range, int b) const {
    along<0>(range, b);
    along<1>(range, b);
    along<2>(range, b);
  }
};

template <int reach>
void solve_magnetic_faces(const MagneticArguments& given, const IndexSpace& blocks) {
  IndexSpace faces = blocks;
  faces.box = blocks.box.grown(given.shape.used());
  const auto launch = [&](const auto& kernel) {
    Loop<>::outer("magnetic faces", faces.with_scratch(kernel.need), kernel);
  };
  if (!given.one_gas) return launch(MagneticFaces<reach, false, false>{given});
  if constexpr (reach == 2) {
    if (given.method.recon == Recon::plm && given.method.riemann == Riemann::hlld &&
        given.troubled_blocks.data == nullptr)
      return launch(MagneticFaces<reach, true, true>{given});
  }
  launch(MagneticFaces<reach, true, false>{given});
}

}  // namespace tumult
