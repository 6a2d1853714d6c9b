// Advances the field by the curl of the electric field, and plain blocks by their stored fluxes.
#include "physics/hydro/magnetic/stage.hpp"
#include "physics/hydro/riemann/hllc.hpp"
#include "physics/hydro/stage/launch.hpp"

namespace tumult {
namespace {

// What a stage does to a cell through its field.
struct FieldChange {
  Real energy;  // that the fluid gains, since its fluxes carry the field's energy too
  Real squared_in, squared_out;
};

inline constexpr int field_scratch = reals_in<Real3, Real>;

// Leaves that component of the new field in the centres.
template <int axis, class Range, class Centres>
TUMULT_INLINE void advance_faces(const Range& cells, const MagneticArguments& given, int b,
                                 Centres& centres) {
  const BlockView first = given.field_start(b).element(axis), now = given.field_in(b).element(axis),
                  next = given.field_out(b).element(axis), electric = given.electric(b);
  const Real3 dt_over_width = given.stage.dt * given.info[b].inverse_width;
  const Radial radial = given.info[b].geometry.radial;
  const Int3 used = given.shape.used();
  const Real weight = given.stage.in_weight;
  const auto advance = [&](const auto& faces, const auto& high) {
    auto found = scratch<Real>(faces);
    const auto find = [&](const auto& bend) {
      inner(faces, [&](auto at) {
        found.set(at,
                  advanced(weight, first(at.ijk), now(at.ijk),
                           -curl_on_face<axis>(electric, at.ijk, used, dt_over_width, bend(at))));
      });
    };
    if (axis == 1 && radial.power > 0) {
      find([&](auto at) { return half_curvature({1, radial.first}, at.ijk.x); });
    } else {
      find([](auto /*at*/) { return 0.0_r; });
    }
    inner(cells, [&](auto at) {
      Real3 centre = axis == 0 ? Real3{} : centres(at);
      centre[axis] = 0.5_r * (found(at) + found(high(at)));
      centres.set(at, centre);
      next(at.ijk) = found(at);
    });
    inner_on_plane<axis>(faces, given.shape.cells[axis],
                         [&](auto at) { next(at.ijk) = found(at); });
  };
  if (axis > 0 && used[axis] == 0) return advance(cells, [](auto at) { return at; });
  advance(cells.template widened<axis, 0, 1>(), [](auto at) { return shift<axis, 1>(at); });
}

// Calls use(change), with which change(at) is a cell's FieldChange.
template <class Range, class Use>
TUMULT_INLINE void advance_field_on(const Range& cells, const MagneticArguments& given, int b,
                                    const Use& use) {
  auto centres = scratch<Real3>(cells);
  advance_faces<0>(cells, given, b, centres);
  advance_faces<1>(cells, given, b, centres);
  advance_faces<2>(cells, given, b, centres);
  const FieldOnFaces first{given.field_start(b), given.shape.used()}, now = given.field(b);
  const Real weight = given.stage.in_weight;
  use([&](auto at) {
    const Real start = first.energy(at.ijk), in = now.energy(at.ijk),
               squared = dot(centres(at), centres(at));
    return FieldChange{(start - 0.5_r * squared) + weight * (in - start), 2 * in, squared};
  });
}

// push(at, momentum) with what the field's pressure, its hoop stress and the axis add to a ring.
template <class Range, class Push>
TUMULT_INLINE void push_rings(const Range& cells, const MagneticArguments& given, int b,
                              const Push& push) {
  const Radial radial = given.info[b].geometry.radial;
  if (radial.power == 0) return;
  const FieldOnFaces field = given.field(b);
  const Real dt_over_width = given.stage.dt * given.info[b].inverse_width.x;
  inner(cells, [&](auto at) {
    const Real3 own = field.centred(at.ijk);
    push(at, dt_over_width * half_curvature({1, radial.first}, at.ijk.x) *
                 ((own.x * own.x + own.y * own.y) - own.z * own.z));
  });
  if (radial.first != 0) return;
  inner_on_plane<0>(cells, 0, [&](auto at) {
    push(at, dt_over_width * given.solved_faces(b)(at.ijk, Magnetic::axis_pressure));
  });
}

// Read and corrected in place, as scratch would be.
struct StoredFluxes {
  BlockView faces;

  template <class Index>
  TUMULT_INLINE Conserved<Real> operator()(const Index& at) const {
    return stored_flux(faces, at.ijk);
  }
  template <class Index>
  TUMULT_INLINE void set(const Index& at, const Conserved<Real>& flux) const {
    faces(at.ijk, Magnetic::mass) = flux.mass;
    for (int c = 0; c < 3; ++c) faces(at.ijk, Magnetic::momentum + c) = flux.momentum[c];
    faces(at.ijk, Magnetic::energy) = flux.energy;
  }
};

// What add_radial_inflow asks of the states of a plain block.
template <bool stored>
struct RingStates {
  ConservedView<OneMass> fluid;
  BlockView closed;
  IdealGas gas;

  template <class Index>
  TUMULT_INLINE Motion motion(const Index& at) const {
    return motion_of(fluid.mass(at), fluid.momentum.vector(at), fluid.energy(at));
  }
  template <class Index>
  TUMULT_INLINE Real3 velocity(const Index& at) const {
    return motion(at).velocity;
  }
  template <class Index>
  TUMULT_INLINE FaceState low(const Index& at) const {
    const Real p = stored ? closed(at, ClosedFields::pressure)
                          : gas.pressure_from_u(motion(at).internal_energy);
    return {{0, 0, p, 0}, {}};
  }
  template <class Index>
  TUMULT_INLINE FaceState high(const Index& at) const {
    return low(at);
  }
};

template <bool stored>
struct PlainStage : MagneticArguments {
  using Masses = OneMass;

  static constexpr ScratchNeed need{.values = field_scratch, .halo = 1};

  TUMULT_INLINE static bool skips(int /*b*/) { return false; }
  template <class Range>
  TUMULT_INLINE static bool may_have_shocks(const Range& /*cells*/, int /*b*/) {
    return false;
  }

  template <int axis, class Range, class Increments>
  TUMULT_INLINE void add_axis(const Range& cells, int b, bool /*with_shocks*/,
                              Increments& increments) const {
    const Line<axis, 1, 1, Range> line{cells};
    const StoredFluxes fluxes{solved_faces(b).element(axis)};
    const RingStates<stored> states{ConservedView<Masses>(in.fluid(b)),
                                    stored ? in.state(b) : BlockView{},
                                    in.gases[in.fluid.ids[b].front()]};
    add_inflow<Masses>(line, *this, b, states, fluxes, increments);
  }

  template <class Range, class Increments>
  TUMULT_INLINE void finish(const Range& cells, int b, Increments& increments) const {
    push_rings(cells, *this, b, [&](auto at, Real momentum) {
      Conserved<Real> sum = increments(at);
      sum.momentum.x += momentum;
      increments.set(at, sum);
    });
    const ConservedView<Masses> first(start(b)), now(in.fluid(b)), next(out(b));
    const Advance advance(*this);
    advance_field_on(cells, *this, b, [&](const auto& change_at) {
      const auto update = [&](auto at, const FieldChange& change) {
        Conserved<Real> increment = increments(at);
        increment.energy += change.energy;
        const Conserved<Real> cell = advance(first(at), now(at), now.mass(at), increment);
        next.set(at, cell);
        return cell;
      };
      if constexpr (stored) {
        inner(cells, [&](auto at) { update(at, change_at(at)); });
      } else {
        check_gas(cells, b, change_at, update);
      }
    });
  }

  // It leaves the cells of low beta to be checked once they are mended.
  template <class Range, class Change, class Update>
  TUMULT_INLINE void check_gas(const Range& cells, int b, const Change& change_at,
                               const Update& update) const {
    const ConservedView<Masses> now(in.fluid(b));
    const IdealGas gas = in.gases[in.fluid.ids[b].front()];
    const Real3 inverse_width = info[b].inverse_width;
    const Real least = least_beta;
    const Tally now_stamp = stamp;
    auto margins = scratch<Real>(cells);
    inner_tally(cells, Max<Tally>(), cfl_rate, [&](auto at) {
      const FieldChange change = change_at(at);
      const Conserved<Real> before = now(at), cell = update(at, change);
      const Motion motion = motion_of(cell.mass, cell.momentum, cell.energy);
      const Real heat = motion_of(before.mass, before.momentum, before.energy).internal_energy,
                 margin = beta_margin(least, gas.modulus_from_u(heat), change.squared_in,
                                      motion.internal_energy - heat);
      margins.set(at, margin);
      return cfl_key(is_valid_gas(cell.mass, motion), motion,
                     gas.modulus_from_u(motion.internal_energy) + change.squared_out,
                     inverse_width) &
             (static_cast<Tally>(margin < 0) - 1);
    });
    inner_tally(cells, Max<Tally>(), &marks[b].low_beta,
                [&](auto at) { return margins(at) < 0 ? now_stamp : Max<Tally>::identity; });
  }
};

struct FieldStage : MagneticArguments {
  TUMULT_INLINE void operator()(const Loop<>::Range& cells, int b) const {
    const FluidBlock next = out(b);
    push_rings(cells, *this, b, [&](auto at, Real momentum) { next.momentum(at) += momentum; });
    advance_field_on(cells, *this, b, [&](const auto& change_at) {
      inner(cells, [&](auto at) { next.energy(at) += change_at(at).energy; });
    });
  }
};

}  // namespace

void advance_plain(const MagneticArguments& arguments, const IndexSpace& blocks, bool stored) {
  const auto launch = [&](const auto& stage) {
    launch_by_cell<unconstrained>("magnetic stage, plain", blocks.with_scratch(stage.need), stage);
  };
  stored ? launch(PlainStage<true>{arguments}) : launch(PlainStage<false>{arguments});
}

void advance_field(const MagneticArguments& arguments, const IndexSpace& blocks) {
  Loop<>::outer("magnetic stage, field", blocks.with_scratch({.values = field_scratch, .halo = 1}),
                FieldStage{arguments});
}

}  // namespace tumult
