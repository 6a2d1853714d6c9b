// Solves the faces normal to one axis in the general scheme, inside a kernel. `line` is as in
// faces.hpp, but widened by `reach`. Choices of method are branches around the inner loops.
#pragma once

#include "exec/loops.hpp"
#include "physics/hydro/cell_update.hpp"
#include "physics/hydro/general.hpp"

namespace tumult {

// The larger of the fractions' gains and losses at a face is shrunk, so that they sum to zero.
struct Balance {
  Real gains, losses;

  TUMULT_INLINE Balance with(Real change) const {
    return {gains + max(change, 0.0_r), losses + max(-change, 0.0_r)};
  }
  TUMULT_INLINE Balance factors() const {
    const SlopeRules rules = balanced({}, gains, losses);
    return {rules.rising, rules.falling};
  }
  TUMULT_INLINE Real applied(Real change) const { return change * (change > 0 ? gains : losses); }
};

struct CellRules {
  Real order;  // 1, or 0 where the scheme has fallen back to first order
  Real steepest;
  Balance low, high;
};

struct FaceStates {
  FaceState low, high;
};

inline constexpr int general_own_scratch = reals_in<Real, CellRules>;

TUMULT_INLINE constexpr int general_face_scratch(bool low_mach) {
  return general_own_scratch +
         reals_in<Real, Real, Edges, Edges, Real, Edges, Edges, FaceStates, Real3> +
         (low_mach ? reals_in<Real3> : 1);
}

template <int axis, int reach, int high_faces, class Line>
class GeneralFaces {
  template <class T>
  using Scratch = decltype(scratch<T>(std::declval<Line>()));
  template <class T>
  using OwnScratch = decltype(own_scratch<T>(std::declval<Line>()));

 public:
  // `ids` may leave out those of the block that the line lacks.
  TUMULT_INLINE GeneralFaces(const Line& line, const GeneralArguments& arguments, int b, IdSet ids)
      : line_(line),
        given_(arguments),
        b_(b),
        fluid_(arguments.in(b)),
        density_(own_scratch<Real>(line)),
        rules_(own_scratch<CellRules>(line)),
        value_(scratch<Real>(line)),
        fraction_(scratch<Real>(line)),
        edges_(scratch<Edges>(line)),
        fraction_edges_(scratch<Edges>(line)),
        transport_(scratch<Real>(line)),
        first_(scratch<Edges>(line)),
        second_(scratch<Edges>(line)) {
    fluid_.ids = ids;
    sum_masses(line_, fluid_, density_);
    set_rules();
  }

  // Fills all of `fluxes` but their masses.
  template <class Fluxes>
  TUMULT_INLINE void solve(Fluxes& fluxes) {
    auto states = scratch<FaceStates>(line_);
    auto velocity = scratch<Real3>(line_);
    inner(line_,
          [&](auto at) { velocity.set(at, (1 / density_(at)) * fluid_.momentum.vector(at)); });
    sweep(sloped(), [&](auto at) { states.set(at, {}); });
    const auto keep = [&](const auto& member) {
      sweep(sloped(), [&](auto at) {
        FaceStates both_faces = states(at);
        member(both_faces.low, value_(at) + edges_(at).low,
               fraction_(at) + fraction_edges_(at).low);
        member(both_faces.high, value_(at) + edges_(at).high,
               fraction_(at) + fraction_edges_(at).high);
        states.set(at, both_faces);
      });
    };
    for (const int id : fluid_.ids) {
      take_fraction(id, is_kept(id));
      take_own(fluid_.mass(id), true);
      remember(id, [&](auto at) { return amounts(at); });
      keep([](FaceState& face, Real q, Real fraction) { face.bulk.density += fraction * q; });
      take_own(given_.view(given_.closed.energy, given_.stage.in, b_, id), false);
      keep([](FaceState& face, Real q, Real fraction) { face.bulk.energy += fraction * q; });
    }
    take_bulk([&](auto at) { return velocity(at).x; }, sharp);
    keep([](FaceState& face, Real q, Real) { face.velocity.x = q; });
    take_bulk([&](auto at) { return velocity(at).y; }, sharp);
    keep([](FaceState& face, Real q, Real) { face.velocity.y = q; });
    take_bulk([&](auto at) { return velocity(at).z; }, sharp);
    keep([](FaceState& face, Real q, Real) { face.velocity.z = q; });
    const BlockView closed = given_.view(given_.closed.state, given_.stage.in, b_);
    take_bulk([&](auto at) { return closed(at, ClosedFields::modulus); }, cautious);
    keep_positive();
    keep([](FaceState& face, Real q, Real) { face.bulk.modulus = q; });
    take_pressure(closed);
    keep([](FaceState& face, Real q, Real) { face.bulk.pressure = q; });
    line_.barrier();
    solve_riemann(states, velocity, fluxes);
  }

  // After `solve`, these give the fluxes of what rides on the mixture. First a material's mass.
  template <class Fluxes>
  TUMULT_INLINE void carry(int id, Fluxes& fluxes) {
    if (is_kept(id)) return recall(id, [&](const auto& masses) { upwind(fluxes, masses); });
    carry_own(id, fluid_.mass(id), true, fluxes);
  }

  // The volume that crosses each face.
  template <class Index>
  TUMULT_INLINE Real transport(const Index& at) const {
    return transport_(at);
  }

  // The volume of the material whose mass was carried last.
  template <class Fluxes>
  TUMULT_INLINE void carry_its_volume(int id, Fluxes& fluxes) {
    if (is_kept(id)) take_fraction(id, false);
    upwind(fluxes, [&](auto at) {
      return Edges{fraction_(at) + fraction_edges_(at).low,
                   fraction_(at) + fraction_edges_(at).high};
    });
  }

  template <class Fluxes>
  TUMULT_INLINE void carry(const Rider& rider, Fluxes& fluxes) {
    auto speed = scratch<Real>(line_);  // of the carrier's mass, or of the volume
    if (rider.parts != Field{}) return carry_parts(rider.parts, speed, fluxes);
    const bool on_volume = rider.carrier.empty();
    const IdSet carriers = fluid_.ids - (fluid_.ids - rider.carrier);
    sweep(faces(), [&](auto at) { speed.set(at, on_volume ? transport_(at) : 0); });
    for (const int id : carriers) {
      carry(id, fluxes);
      sweep(faces(), [&](auto at) { speed.set(at, speed(at) + fluxes(at)); });
    }
    line_.barrier();
    FluidBlock carrier = fluid_;
    carrier.ids = carriers;
    sum_masses(line_, carrier, fraction_);
    if (on_volume) sweep(line_, [&](auto at) { fraction_.set(at, 1); });
    take_own(given_.view(rider.field, given_.stage.in, b_), false);
    sweep(faces(), [&](auto at) {
      const auto below = shift<axis, -1>(at);
      const Real left = value_(below) + edges_(below).high, right = value_(at) + edges_(at).low;
      fluxes.set(at, speed(at) * (speed(at) > 0 ? left : right));
    });
  }

 private:
  TUMULT_INLINE auto sloped() const { return line_.template narrowed<axis, 1, high_faces>(); }
  TUMULT_INLINE auto faces() const { return line_.template narrowed<axis, 0, high_faces>(); }

  // Scratch cannot hold a number of materials that is known only at run time. For the first two it
  // keeps what would be reconstructed again: the fraction's edges, and after that the masses on the
  // faces.
  TUMULT_INLINE bool is_kept(int id) const {
    return (fluid_.ids - (fluid_.ids - IdSet::first(id))).size() < 2;
  }

  template <class Use>
  TUMULT_INLINE void recall(int id, const Use& use) {
    id == fluid_.ids.front() ? use(first_) : use(second_);
  }

  template <class Source>
  TUMULT_INLINE void remember(int id, const Source& source) {
    if (id == fluid_.ids.front()) {
      sweep(sloped(), [&](auto at) { first_.set(at, source(at)); });
    } else if (is_kept(id)) {
      sweep(sloped(), [&](auto at) { second_.set(at, source(at)); });
    }
  }

  // On a cell's two faces, the amount in hand for each volume of the mixture.
  template <class Index>
  TUMULT_INLINE Edges amounts(const Index& at) const {
    return {(fraction_(at) + fraction_edges_(at).low) * (value_(at) + edges_(at).low),
            (fraction_(at) + fraction_edges_(at).high) * (value_(at) + edges_(at).high)};
  }

  template <class Fluxes, class OnFaces>
  TUMULT_INLINE void upwind(Fluxes& fluxes, const OnFaces& on_faces) {
    line_.barrier();
    sweep(faces(), [&](auto at) {
      const Real left = on_faces(shift<axis, -1>(at)).high, right = on_faces(at).low;
      fluxes.set(at, transport_(at) * (transport_(at) > 0 ? left : right));
    });
  }

  template <class Fluxes>
  TUMULT_INLINE void carry_own(int id, const BlockView& amount, bool never_negative,
                               Fluxes& fluxes) {
    take_fraction(id, false);
    take_own(amount, never_negative);
    upwind(fluxes, [&](auto at) { return amounts(at); });
  }

  template <class Fluxes>
  TUMULT_INLINE void carry_parts(Field parts, Scratch<Real>& one, Fluxes& fluxes) {
    line_.barrier();
    sweep(faces(), [&](auto at) { fluxes.set(at, 0); });
    for (const int id : fluid_.ids) {
      carry_own(id, given_.view(parts, given_.stage.in, b_, id), false, one);
      sweep(faces(), [&](auto at) { fluxes.set(at, fluxes(at) + one(at)); });
    }
  }

  // step(at) is the difference between that cell and the one below.
  template <class Index, class Step>
  TUMULT_INLINE static Differences differences(const Index& at, const Step& step) {
    if constexpr (reach == 2) {
      return {0, step(at), step(shift<axis, 1>(at)), 0};
    } else {
      return {step(shift<axis, -1>(at)), step(at), step(shift<axis, 1>(at)),
              step(shift<axis, 2>(at))};
    }
  }

  template <class Step>
  TUMULT_INLINE void reconstruct(Recon method, Real theta, Scratch<Edges>& edges,
                                 const Step& step) {
    const Real wanted = method == Recon::constant ? 0 : 1;
    const auto use = [&](const auto& edges_from) {
      sweep(sloped(), [&](auto at) {
        const Edges found = edges_from(differences(at, step));
        const Real order = wanted * rules_(at).order;
        edges.set(at, {order * found.low, order * found.high});
      });
    };
    line_.barrier();
    if constexpr (reach == 3 && !backend::simd_teams) {
      use([&](const Differences& d) { return edges_by(method, d, theta); });
    } else if (reach == 2 || method <= Recon::plm) {
      use([&](const Differences& d) { return edges_of<Recon::plm>(d, theta); });
    } else if constexpr (reach == 3) {
      if (method == Recon::ppm4)
        use([&](const Differences& d) { return edges_of<Recon::ppm4>(d, theta); });
      if (method == Recon::weno5)
        use([&](const Differences& d) { return edges_of<Recon::weno5>(d, theta); });
      if (method == Recon::mp5)
        use([&](const Differences& d) { return edges_of<Recon::mp5>(d, theta); });
    }
    line_.barrier();
  }

  // The wider methods can overshoot.
  TUMULT_INLINE void keep_positive() {
    if constexpr (reach == 3) {
      sweep(sloped(), [&](auto at) {
        const Edges edges = edges_(at);
        const bool safe = min(edges.low, edges.high) > -0.9_r * value_(at);
        edges_.set(at, {safe ? edges.low : 0, safe ? edges.high : 0});
      });
    }
  }

  template <class Source>
  TUMULT_INLINE void take_bulk(const Source& source, Real theta) {
    line_.barrier();
    inner(line_, [&](auto at) { value_.set(at, source(at)); });
    reconstruct(given_.method.recon, theta, edges_,
                [&](auto at) { return value_(at) - value_(shift<axis, -1>(at)); });
  }

  // The amount for each part of `fraction_`. It has no slope across a cell that has none of that.
  TUMULT_INLINE void take_own(const BlockView& amount, bool never_negative) {
    line_.barrier();
    inner(line_, [&](auto at) {
      const Real own = amount(at) / fraction_(at);
      value_.set(at, fraction_(at) > 0 ? own : 0);
    });
    reconstruct(given_.method.recon, cautious, edges_, [&](auto at) {
      const auto below = shift<axis, -1>(at);
      const Real step = value_(at) - value_(below);
      return min(fraction_(at), fraction_(below)) > 0 ? step : 0;
    });
    if (never_negative) keep_positive();
  }

  // With a hydrostatic field, only the departure from balance is limited (Kaeppeli and Mishra
  // 2016).
  TUMULT_INLINE void take_pressure(const BlockView& closed) {
    const auto pressure = [&](auto at) { return closed(at, ClosedFields::pressure); };
    if (given_.hydrostatic.acceleration == 0 || given_.hydrostatic.axis != axis)
      return take_bulk(pressure, cautious);
    const Geometry& geometry = given_.info[b_].geometry;
    const Real half =
        static_cast<Real>(0.5 * given_.hydrostatic.acceleration * geometry.width[axis]);
    auto weight = scratch<Real>(line_);  // of half a cell
    inner(line_, [&](auto at) {
      const double x = geometry.position(axis, at.ijk[axis] + 0.5);
      value_.set(at, pressure(at));
      weight.set(at,
                 (both(x > given_.low_wall, x < given_.high_wall) ? half : -half) * density_(at));
    });
    reconstruct(given_.method.recon, cautious, edges_, [&](auto at) {
      const auto below = shift<axis, -1>(at);
      return (value_(at) - value_(below)) - (weight(at) + weight(below));
    });
    sweep(sloped(), [&](auto at) {
      const Real lift = rules_(at).order * weight(at);
      edges_.set(at, {edges_(at).low - lift, edges_(at).high + lift});
    });
  }

  // Steeper, the more squarely the interface faces along the axis (Xiao, Ii and Chen 2011).
  TUMULT_INLINE void sharpen(const BlockView& fraction) {
    const Int3 used = given_.shape.used();
    inner(sloped(), [&](auto at) {
      const Real f = fraction_(at), down = f - fraction_(shift<axis, -1>(at)),
                 up = fraction_(shift<axis, 1>(at)) - f;
      if (min(f, 1 - f) < 1e-8_r || rules_(at).order == 0 || minmod(down, up) == 0) return;
      const auto along = [&](int n) {
        return fraction(at.ijk + used * unit(n)) - fraction(at.ijk - used * unit(n));
      };
      const Real3 normal{along(0), along(1), along(2)};
      const Real squareness = abs(normal[axis]) / max(sqrt(dot(normal, normal)), real_tiny);
      fraction_edges_.set(
          at, edges_thinc(down, up, given_.method.thinc_steepness * squareness + 0.01_r));
    });
  }

  TUMULT_INLINE void take_unbalanced_fraction(int id, bool remembered) {
    const BlockView fraction = given_.view(given_.closed.fraction, given_.stage.in, b_, id);
    line_.barrier();
    inner(line_, [&](auto at) { fraction_.set(at, fraction(at)); });
    if (remembered) {
      return recall(id, [&](const auto& edges) {
        sweep(sloped(), [&](auto at) { fraction_edges_.set(at, edges(at)); });
      });
    }
    reconstruct(given_.method.fraction_recon, sharp, fraction_edges_,
                [&](auto at) { return fraction_(at) - fraction_(shift<axis, -1>(at)); });
    if (given_.method.thinc_steepness > 0) sharpen(fraction);
    sweep(sloped(), [&](auto at) {
      const Real f = fraction_(at), most = rules_(at).steepest * f, least = -min(most, f);
      const Edges edges = fraction_edges_(at);
      fraction_edges_.set(at,
                          {min(max(edges.low, least), most), min(max(edges.high, least), most)});
    });
  }

  TUMULT_INLINE void take_fraction(int id, bool remembered) {
    if (fluid_.ids.size() == 1) {
      line_.barrier();
      sweep(line_, [&](auto at) { fraction_.set(at, 1); });
      sweep(sloped(), [&](auto at) { fraction_edges_.set(at, {}); });
      return;
    }
    take_unbalanced_fraction(id, remembered);
    sweep(sloped(), [&](auto at) {
      const Edges edges = fraction_edges_(at);
      fraction_edges_.set(at,
                          {rules_(at).low.applied(edges.low), rules_(at).high.applied(edges.high)});
    });
  }

  TUMULT_INLINE void set_rules() {
    const Real3 pace = static_cast<Real>(given_.stage.step) * given_.info[b_].inverse_width;
    inner(sloped(), [&](auto at) {
      const Real3 m = fluid_.momentum.vector(at);
      rules_.set(
          at,
          {1, steepest_fraction(dot({abs(m.x), abs(m.y), abs(m.z)}, pace) / density_(at)), {}, {}});
    });
    if (given_.is_troubled(b_)) {
      const BlockView troubled = given_.troubled(b_);
      inner(sloped(), [&](auto at) {
        if (troubled(shift<axis, -1>(at)) + troubled(at) + troubled(shift<axis, 1>(at)) > 0)
          rules_.set(at, {});
      });
    }
    if (fluid_.ids.size() == 1) return;
    const auto change_balance = [&](const auto& change) {
      sweep(sloped(), [&](auto at) {
        const CellRules rules = rules_(at);
        rules_.set(at, {rules.order, rules.steepest, change(rules.low, fraction_edges_(at).low),
                        change(rules.high, fraction_edges_(at).high)});
      });
    };
    for (const int id : fluid_.ids) {
      take_unbalanced_fraction(id, false);
      remember(id, fraction_edges_);
      change_balance([](const Balance& balance, Real edge) { return balance.with(edge); });
    }
    change_balance([](const Balance& balance, Real) { return balance.factors(); });
  }

  // Leaves in `value_` each cell's most negative difference of velocity along the other axes.
  TUMULT_INLINE void find_compression(const Scratch<Real3>& velocity) {
    sweep(sloped(), [&](auto at) { value_.set(at, 0); });
    for (int side = 0; side < 2 * given_.shape.dimensions; ++side) {
      const int across = side / 2, sign = 2 * (side % 2) - 1;
      if (across == axis) continue;
      sum_masses(sloped(), given_.in(b_), fraction_, sign * unit(across));
      const BlockView momentum = fluid_.momentum.moved(sign * unit(across));
      inner(sloped(), [&](auto at) {
        const Real step = (1 / fraction_(at)) * momentum(at, across) - velocity(at)[across];
        value_.set(at, min(value_(at), static_cast<Real>(sign) * step));
      });
    }
    line_.barrier();
  }

  // Two passes, since a face's states belong to two cells.
  TUMULT_INLINE void shrink_jumps(Scratch<FaceStates>& states) {
    auto excess = scratch<Real3>(line_);
    sweep(faces(), [&](auto at) {
      excess.set(at, low_mach_excess(states(shift<axis, -1>(at)).high, states(at).low));
    });
    line_.barrier();
    sweep(faces(), [&](auto at) {
      FaceStates above = states(at);
      above.low.velocity = above.low.velocity - excess(at);
      states.set(at, above);
    });
    line_.barrier();
    sweep(faces(), [&](auto at) {
      FaceStates below = states(shift<axis, -1>(at));
      below.high.velocity = below.high.velocity + excess(at);
      states.set(shift<axis, -1>(at), below);
    });
    line_.barrier();
  }

  template <class Fluxes>
  TUMULT_INLINE void solve_riemann(Scratch<FaceStates>& states, const Scratch<Real3>& velocity,
                                   Fluxes& fluxes) {
    const Riemann solver = given_.method.riemann;
    if (given_.method.low_mach) {
      shrink_jumps(states);
    }
    const auto use = [&](const auto& flux_of) {
      sweep(faces(), [&](auto at) {
        const auto below = shift<axis, -1>(at);
        const FaceFlux flux = flux_of(states(below).high, states(at).low, below, at);
        transport_.set(at, flux.transport);
        fluxes.set(at, {0, flux.momentum, flux.energy});
      });
    };
    using State = const FaceState&;
    if (solver == Riemann::hllc)
      return use([](State l, State r, auto, auto) { return flux_hllc<axis>(l, r); });
    if (solver == Riemann::hll)
      return use([](State l, State r, auto, auto) { return flux_hll<axis>(l, r); });
    if (solver == Riemann::hllcf)
      return use([](State l, State r, auto, auto) { return flux_hllcf<axis>(l, r); });
    if (solver == Riemann::kinematic) {
      return use([&](State l, State r, auto below, auto at) {
        return flux_kinematic(l, r, 0.5_r * (velocity(below)[axis] + velocity(at)[axis]));
      });
    }
    find_compression(velocity);
    use([&](State l, State r, auto below, auto at) {
      return flux_hllc<axis>(l, r,
                             damping_of(l, r, velocity(at)[axis] - velocity(below)[axis],
                                        min(value_(below), value_(at)), solver == Riemann::lhllc));
    });
  }

  Line line_;
  const GeneralArguments& given_;
  int b_;
  FluidBlock fluid_;
  OwnScratch<Real> density_;
  OwnScratch<CellRules> rules_;
  Scratch<Real> value_, fraction_;         // of the quantity and the material in hand
  Scratch<Edges> edges_, fraction_edges_;  // likewise
  Scratch<Real> transport_;
  Scratch<Edges> first_, second_;
};

}  // namespace tumult
