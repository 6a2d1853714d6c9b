// Closing the cells that need no iteration. The model of a material is resolved once for a range,
// so the loops over its cells have no dispatch.
#pragma once

#include "matter/closure/close.hpp"
#include "physics/common/closure.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {

struct CellContents {
  Real density;
  Real materials, stored;  // how many it holds, and how many of those have a stored closure
};

struct ClosedCell {
  Real pressure, modulus, temperature;
};

// The two cells of a table's grid in one number, which single precision holds exactly.
inline constexpr int bracket_base = 4096;

TUMULT_INLINE Lookup lookup_from(Real bracket) {
  const int both_cells = static_cast<int>(bracket);
  return {0, both_cells % bracket_base, both_cells / bracket_base};
}

TUMULT_INLINE Real bracket_of(const Lookup& lookup) {
  return static_cast<Real>(lookup.density_cell % bracket_base +
                           bracket_base * (lookup.second_cell % bracket_base));
}

inline constexpr int direct_closure_scratch = reals_in<CellContents, Motion, ClosedCell, GasCell>;

template <class Cells>
class DirectClosure {
  template <class T>
  using Scratch = decltype(scratch<T>(std::declval<Cells>()));
  template <class T>
  using View = decltype(std::declval<Scratch<T>&>().view());

 public:
  TUMULT_INLINE DirectClosure(const Cells& cells, const ClosureArguments& given, int b)
      : cells_(cells),
        given_(given),
        fluid_(given.out.fluid(b)),
        contents_(scratch<CellContents>(cells)),
        motion_(scratch<Motion>(cells)),
        found_(scratch<ClosedCell>(cells)),
        gases_(scratch<GasCell>(cells)) {}

  TUMULT_INLINE void run() {
    const int b = fluid_.block;
    const bool stale = given_.call.which == Closing::stale;
    weigh();
    if (!(fluid_.ids & given_.out.inline_ids).empty())
      close_gases(!stale && given_.call.may_floor(b));
    for (const int id : stale ? IdSet{} : given_.out.stored_ids(b))
      given_.out.void_ids.has(id) ? close_void(id) : close_material(id);
    if (given_.out.has_state(b)) store_state();
    if (given_.out.has_portions(b)) given_.out.relaxes ? store_lone_portions() : store_portions();
    const Real3 inverse_width = given_.call.info[b].inverse_width;
    inner_tally(cells_, Max<Tally>(), given_.cfl_rate, [&](auto at) {
      const Real modulus = found_(at).modulus;
      return cfl_key(modulus > 0, motion_(at), modulus, inverse_width) &
             -static_cast<Tally>(is_closed(at));
    });
    if (given_.out.may_store(b))
      inner_tally(cells_, BitOr<Tally>(), given_.any_open,
                  [&](auto at) { return Tally{is_closed(at) ? 0 : 1}; });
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
        const CellContents sum = contents_(at);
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
    if (!given_.out.relaxes || fluid_.ids.size() == 1) return;
    sweep(cells_, [&](auto at) {
      const CellContents sum = contents_(at);
      contents_.set(at,
                    {sum.density, sum.materials, sum.materials > 1 ? sum.materials : sum.stored});
    });
  }

  // What an empty cell has gained is rounding. Adding zero drops its sign too.
  TUMULT_INLINE void close_void(int id) {
    const BlockView mass = fluid_.mass(id), momentum = fluid_.momentum, energy = fluid_.energy;
    inner(cells_, [&](auto at) {
      const Real own = mass(at), empty = both(contents_(at).materials == 1, own > 0) ? 1 : 0,
                 kept = 1 - empty;
      mass(at) = empty > 0 ? void_marker : own;
      momentum.set_vector(at, kept * momentum.vector(at) + Real3{});
      energy(at) = kept * energy(at) + 0;
      const Motion motion = motion_(at);
      motion_.set(at, {kept * motion.velocity, kept * motion.internal_energy + 0,
                       empty > 0 ? 1 / void_marker : motion.inverse_density});
      const ClosedCell sum = found_(at);
      found_.set(at, {sum.pressure, sum.modulus + empty * void_modulus, sum.temperature});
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
      const Real pressure = cell.sums.pressure(u), temperature = cell.sums.temperature(u);
      found_.set(at, {valid ? pressure : 0, valid ? modulus : 0, valid ? temperature : 0});
    });
  }

  template <class Model>
  struct CloseAlone {
    static constexpr bool tabulated = std::is_same_v<Model, Tabulated>;

    const ClosureCall& call;
    View<CellContents> contents;
    View<Motion> motion;
    mutable View<ClosedCell> found;
    Modified<Model> model;
    BlockView mass, bracket;
    double coldest, densest;
    Strength strength;

    template <bool flat>
    TUMULT_INLINE void operator()(const At<flat>& at) const {
      // Each margin must be positive. GCC would not vectorise so many comparisons.
      const double alone = min(1.5_r - contents(at).materials, mass(at));
      if ((tabulated || !Cells::vectorised) && !(alone > 0)) return;
      Lookup lookup;
      if constexpr (tabulated) {
        lookup = lookup_from(bracket(at));
        if (!model.energy_rises) lookup.second_cell = 0;
      }
      const double density = contents(at).density, energy = motion(at).internal_energy / density;
      const Equilibrium result = close_unbroken(model, density, energy, coldest, lookup);
      double unbroken =
          min(result.pressure - strength.least_pressure, density - strength.least_density);
      if constexpr (std::is_same_v<Model, CondensedTillotson>) {
        const double rho = model.scale * density,
                     e = (energy - model.shift) * (model.inverse_scale / model.weight);
        unbroken = min(unbroken, min(model.condensed_margin(rho, e),
                                     result.modulus - rho * model.least_stiffness()));
      }
      const bool plain =
          min(min(alone, unbroken), min(densest - density, result.temperature - coldest)) > 0;
      const ClosedCell own{static_cast<Real>(result.pressure), static_cast<Real>(result.modulus),
                           static_cast<Real>(result.temperature)};
      // Adding leaves the cells of other materials as they are, without a branch.
      const ClosedCell sum = found(at);
      found.set(at,
                {sum.pressure + (plain ? own.pressure : 0), sum.modulus + (plain ? own.modulus : 0),
                 sum.temperature + (plain ? own.temperature : 0)});
      if constexpr (tabulated) {
        if (bracket(at) != bracket_of(lookup)) bracket(at) = bracket_of(lookup);
        if (lookup.off_table && plain) count_closure(call, ClosureCall::off_table, 1);
      }
    }
  };

  // The cells that hold this material alone, unless it is too cold, beyond its fit, broken or
  // porous. One whose history weakens it counts as broken under any tension that matters.
  TUMULT_INLINE void close_material(int id) {
    const Eos& eos = given_.materials.eos[id];
    const Solid& solid = given_.materials.solids[id];
    if (solid.is_porous()) return;
    Strength strength = strength_of(eos);
    if (solid.weakens()) strength.least_pressure = -1e-9 * min(eos.most_tension, 1e30);
    const BlockView mass = fluid_.mass(id);
    eos.visit([&]<class Model>(const Modified<Model>& model) {
      const auto close = [&]<class Own>(const Own& own, double densest, const BlockView& bracket) {
        inner(cells_,
              CloseAlone<Own>{given_.call,
                              contents_.view(),
                              motion_.view(),
                              found_.view(),
                              {own, model.scale, model.inverse_scale, model.shift, model.weight},
                              mass,
                              bracket,
                              given_.least_temperature(id),
                              densest,
                              strength});
      };
      if constexpr (std::is_same_v<Model, Gas>) {
        close(static_cast<const Gas&>(model), eos.densest(), {});
      } else if constexpr (std::is_same_v<Model, Gruneisen>) {
        close(static_cast<const GruneisenFit&>(model), model.beyond.density * model.inverse_scale,
              {});
      } else if constexpr (std::is_same_v<Model, Tillotson>) {
        close(static_cast<const CondensedTillotson&>(model), infinity, {});
      } else if constexpr (std::is_same_v<Model, Tabulated>) {
        close(static_cast<const Tabulated&>(model), infinity, given_.bracket(fluid_.block));
      }
    });
  }

  // body(at) for the cells that are closed. With `overwrite` it is for all, which is quicker.
  template <class Body>
  TUMULT_INLINE void for_closed(bool overwrite, const Body& body) const {
    if (Cells::vectorised && overwrite) return inner(cells_, body);
    inner(cells_, [&](auto at) {
      if (overwrite || is_closed(at)) body(at);
    });
  }

  // Outside a stage, a cell that is left open keeps its pressure and temperature as first guesses.
  TUMULT_INLINE void store_state() const {
    const Closing which = given_.call.which;
    const BlockView state = given_.out.state(fluid_.block);
    const Real stamp = given_.call.stamp(fluid_.block);
    if (which == Closing::all)
      inner(cells_, [&](auto at) { state(at, ClosedFields::modulus) = 0; });
    for_closed(which == Closing::stage, [&](auto at) {
      const ClosedCell found = found_(at);
      state(at, ClosedFields::pressure) = found.pressure;
      state(at, ClosedFields::modulus) = found.modulus;
      state(at, ClosedFields::temperature) = found.temperature;
      state(at, ClosedFields::stamp) = stamp;
    });
  }

  // A cell that is left open keeps what relaxation starts from.
  TUMULT_INLINE void store_lone_portions() const {
    for (const int id : fluid_.ids) {
      const BlockView mass = fluid_.mass(id), fraction = given_.out.fraction(fluid_.block, id),
                      energy = given_.out.energy(fluid_.block, id),
                      mechanics = given_.out.mechanics(fluid_.block, id);
      inner(cells_, [&](auto at) {
        const bool closed = is_closed(at), own = mass(at) != 0;
        if (!Cells::vectorised && !closed) return;
        const auto store = [&](Real& place, Real value) {
          const Real before = Cells::vectorised ? place : 0;
          place = closed ? (own ? value : 0) : before;
        };
        const ClosedCell found = found_(at);
        store(fraction(at), 1);
        store(energy(at), motion_(at).internal_energy);
        store(mechanics(at, ClosedFields::pressure), found.pressure);
        store(mechanics(at, ClosedFields::modulus), found.modulus);
        store(mechanics(at, ClosedFields::temperature), found.temperature);
      });
    }
  }

  TUMULT_INLINE void store_portions() const {
    const bool overwrite = given_.call.which == Closing::stage;
    for (const int id : fluid_.ids) {
      const BlockView mass = fluid_.mass(id), fraction = given_.out.fraction(fluid_.block, id),
                      energy = given_.out.energy(fluid_.block, id);
      const auto store = [&](const auto& portion_at) {
        for_closed(overwrite, [&](auto at) {
          const Portion portion = portion_at(at);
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

  Cells cells_;
  const ClosureArguments& given_;
  FluidBlock fluid_;
  Scratch<CellContents> contents_;
  Scratch<Motion> motion_;
  Scratch<ClosedCell> found_;
  Scratch<GasCell> gases_;
};

}  // namespace tumult
