// Closing the cells that need no iteration. The model of a material is resolved once for a range,
// so the loops over its cells have no dispatch.
#include "matter/closure/close.hpp"
#include "physics/common/closure.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {
namespace {

using Cells = Loop<no_ghost>;

struct Contents {
  Real density;
  Real materials, stored;  // how many it holds, and how many of those have a stored closure
};

struct Found {
  Real pressure, modulus, temperature;
};

// The two cells of a table's grid in one number, which single precision holds exactly.
constexpr int bracket_base = 4096;

TUMULT_INLINE Lookup lookup_from(Real bracket) {
  const int both_cells = static_cast<int>(bracket);
  return {0, both_cells % bracket_base, both_cells / bracket_base};
}

TUMULT_INLINE Real bracket_of(const Lookup& lookup) {
  return static_cast<Real>(lookup.density_cell % bracket_base +
                           bracket_base * (lookup.second_cell % bracket_base));
}

class DirectClosure {
  template <class T>
  using Scratch = decltype(scratch<T>(std::declval<Cells::Range>()));

 public:
  static constexpr ScratchNeed need{reals_in<Contents, Motion, Found, GasCell>};

  TUMULT_INLINE DirectClosure(const Cells::Range& cells, const ClosureArguments& given, int b)
      : cells_(cells),
        given_(given),
        fluid_(given.out.fluid(b)),
        contents_(scratch<Contents>(cells)),
        motion_(scratch<Motion>(cells)),
        found_(scratch<Found>(cells)),
        gases_(scratch<GasCell>(cells)) {}

  TUMULT_INLINE void run(const FieldView& bracket) {
    const int b = fluid_.block;
    const bool stale = given_.call.which == Closing::stale;
    weigh();
    if (!(fluid_.ids & given_.out.inline_ids).empty())
      close_gases(!stale && given_.call.may_floor(b));
    for (const int id : stale ? IdSet{} : given_.out.stored_ids(b)) close_material(id, bracket);
    if (given_.out.has_state(b)) store_state(stale);
    if (given_.out.has_portions(b)) store_portions();
    const Real3 inverse_width = given_.call.info[b].inverse_width;
    inner_tally(cells_, Max<Tally>(), given_.cfl_rate, [&](auto at) {
      const Real modulus = found_(at).modulus;
      return cfl_key(modulus > 0, motion_(at), modulus, inverse_width) &
             -static_cast<Tally>(is_closed(at));
    });
  }

 private:
  template <class Index>
  TUMULT_INLINE bool is_closed(const Index& at) const {
    return either(contents_(at).stored == 0, found_(at).modulus > 0);
  }

  TUMULT_INLINE void weigh() {
    sweep(cells_, [&](auto at) { contents_.set(at, {}); });
    for (const int id : fluid_.ids) {
      const BlockView mass = fluid_.mass(id);
      const Real stored = given_.out.inline_ids.has(id) ? 0 : 1;
      inner(cells_, [&](auto at) {
        const Contents sum = contents_(at);
        const Real present = mass(at) != 0 ? 1 : 0;
        contents_.set(
            at, {sum.density + mass(at), sum.materials + present, sum.stored + stored * present});
      });
    }
    inner(cells_, [&](auto at) {
      motion_.set(at,
                  motion_of(contents_(at).density, fluid_.momentum.vector(at), fluid_.energy(at)));
      found_.set(at, {});
    });
  }

  TUMULT_INLINE void close_gases(bool may_floor) {
    sum_gases(cells_, fluid_.only(given_.out.inline_ids), given_.out.gases, gases_);
    const auto is_cold = [&](auto at) {
      return both(contents_(at).stored == 0, motion_(at).internal_energy <= 0);
    };
    if (may_floor) {
      inner_where(cells_, is_cold, [&](auto at) {
        Real& energy = fluid_.energy(at);
        const Real u = motion_(at).internal_energy;
        apply_floor(given_.call, fluid_.block, at.ijk, energy, resolved_heat(u, energy) - u);
        motion_.set(at, motion_of(contents_(at).density, fluid_.momentum.vector(at), energy));
      });
    }
    sweep(cells_, [&](auto at) {
      const GasCell cell = gases_(at);
      const Real u = motion_(at).internal_energy, modulus = cell.modulus(u);
      const bool valid =
          both(contents_(at).stored == 0, is_valid_gas(cell.least_mass, motion_(at)));
      found_.set(at, {cell.sums.pressure(u), valid ? modulus : 0, cell.sums.temperature(u)});
    });
  }

  // The cells that hold this material alone, unless it is too cold, too dense or broken.
  TUMULT_INLINE void close_material(int id, const FieldView& brackets) {
    const Eos& eos = given_.materials.eos[id];
    const BlockView mass = fluid_.mass(id);
    const double coldest = given_.least_temperature(id),
                 densest = eos.admits(infinity) ? infinity : eos.densest();
    const Strength strength = strength_of(eos);
    const auto is_alone = [&](auto at) { return both(contents_(at).materials == 1, mass(at) > 0); };
    const auto close = [&](auto at, const auto& model, Lookup& lookup) {
      const double density = contents_(at).density;
      const Equilibrium result =
          close_unbroken(model, density, motion_(at).internal_energy / density, coldest, lookup);
      const bool plain =
          both(both(is_alone(at), result.temperature > coldest),
               both(density < densest, !strength.may_break(density, result.pressure)));
      const Found before = found_(at);
      found_.set(at, {plain ? static_cast<Real>(result.pressure) : before.pressure,
                      plain ? static_cast<Real>(result.modulus) : before.modulus,
                      plain ? static_cast<Real>(result.temperature) : before.temperature});
    };
    eos.visit([&]<class Model>(const Modified<Model>& model) {
      if constexpr (std::is_same_v<Model, Gas> || std::is_same_v<Model, Gruneisen>) {
        inner(cells_, [&](auto at) {
          Lookup lookup;
          if (Cells::Range::vectorised || is_alone(at)) close(at, model, lookup);
        });
      } else if constexpr (std::is_same_v<Model, Tabulated>) {
        const BlockView bracket = brackets(fluid_.block);
        inner(cells_, [&](auto at) {
          if (!is_alone(at)) return;
          Lookup lookup = lookup_from(bracket(at));
          if (!model.energy_rises) lookup.second_cell = 0;
          close(at, model, lookup);
          if (bracket(at) != bracket_of(lookup)) bracket(at) = bracket_of(lookup);
          if (lookup.off_table && is_closed(at))
            count_closure(given_.call, ClosureCall::off_table, 1);
        });
      }
    });
  }

  // A cell that is left keeps its pressure and temperature, which may be the first guesses.
  TUMULT_INLINE void store_state(bool stale) const {
    const BlockView state = given_.out.state(fluid_.block);
    const Real stamp = given_.call.stamp(fluid_.block);
    inner(cells_, [&](auto at) {
      const Found found = found_(at);
      if (either(!stale, is_closed(at))) state(at, ClosedFields::modulus) = found.modulus;
      if (!is_closed(at)) return;
      state(at, ClosedFields::pressure) = found.pressure;
      state(at, ClosedFields::temperature) = found.temperature;
      state(at, ClosedFields::stamp) = stamp;
    });
  }

  TUMULT_INLINE void store_portions() const {
    for (const int id : fluid_.ids) {
      const BlockView mass = fluid_.mass(id), fraction = given_.out.fraction(fluid_.block, id),
                      energy = given_.out.energy(fluid_.block, id);
      const auto store = [&](const auto& portion_at) {
        inner(cells_, [&](auto at) {
          const Portion portion = portion_at(at);
          if (!is_closed(at)) return;
          fraction(at) = portion.fraction;
          energy(at) = portion.fraction * portion.energy;
        });
      };
      if (given_.out.inline_ids.has(id) && fluid_.ids.size() > 1) {
        store([&, gas = given_.out.gases[id]](auto at) {
          const Portion portion = GasMixture::close(gases_(at).sums, motion_(at).internal_energy)
                                      .portion(gas, mass(at));
          return Portion{mass(at) != 0 ? portion.fraction : 0, 0,
                         mass(at) != 0 ? portion.energy : 0};
        });
      } else {
        store([&](auto at) {
          return Portion{mass(at) != 0 ? 1.0_r : 0, 0, motion_(at).internal_energy};
        });
      }
    }
  }

  Cells::Range cells_;
  const ClosureArguments& given_;
  FluidBlock fluid_;
  Scratch<Contents> contents_;
  Scratch<Motion> motion_;
  Scratch<Found> found_;
  Scratch<GasCell> gases_;
};

struct CloseDirectly : ClosureArguments {
  FieldView bracket;

  TUMULT_INLINE void operator()(const Cells::Range& cells, int b) const {
    DirectClosure(cells, *this, b).run(bracket);
  }
};

}  // namespace

void close_directly(const ClosureArguments& arguments, const FieldView& bracket,
                    const IndexSpace& blocks) {
  Cells::outer("close directly", blocks.with_scratch(DirectClosure::need),
               CloseDirectly{arguments, bracket});
}

}  // namespace tumult
