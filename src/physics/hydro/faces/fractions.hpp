// The volume fractions on the faces of a line that may hold any materials.
#pragma once

#include "physics/hydro/faces/mixed_cells.hpp"
#include "physics/hydro/stage/stage.hpp"

namespace tumult {

struct CellRules {
  Real order;  // 1, or 0 where the reconstruction is constant
  Real steepest;
  Balance low, high;
};

// Scratch cannot hold a number of materials that is known only at run time. It keeps a pair of
// numbers for the first two, and the rest are reconstructed again.
template <class Line>
class FirstTwo {
 public:
  TUMULT_INLINE FirstTwo(const Line& line, IdSet ids)
      : ids_(ids), first_(scratch<Edges>(line.all())), second_(scratch<Edges>(line.all())) {}

  TUMULT_INLINE bool has(int id) const { return (ids_ & IdSet::first(id)).size() < 2; }

  // use(scratch), if the material is one of them.
  template <class Use>
  TUMULT_INLINE void with(int id, const Use& use) {
    if (id == ids_.front()) {
      use(first_);
    } else if (has(id)) {
      use(second_);
    }
  }

 private:
  IdSet ids_;
  LineScratch<Edges, Line> first_, second_;
};

inline constexpr ScratchNeed fraction_scratch{.values = reals_in<CellRules, Portion, Edges>,
                                              .own = reals_in<CellRules>};

// It has one material in hand at a time.
template <class Line>
class Fractions {
  using Method = ReconOfReach<Line::reach>;

 public:
  // Leaves the unbalanced edges of the first two materials in `kept`.
  TUMULT_INLINE Fractions(const Line& line, const StageArguments& given,
                          const MixedCells<Line>& cells, FirstTwo<Line>& kept)
      : line_(line),
        given_(given),
        cells_(cells),
        rules_(own_scratch<CellRules>(line.all())),
        portion_(scratch<Portion>(line.all())),
        faces_(scratch<Edges>(line.all())) {
    set_orders();
    if (cells.fluid().ids.size() == 1) return;
    for (const int id : cells.fluid().ids) {
      take_portions(id);
      find_edges(id);
      kept.with(id, [&](auto& edges) {
        sweep(line.sloped(), [&](auto at) { edges.set(at, faces_(at)); });
      });
      change_balance([](const Balance& balance, Real edge) { return balance.with(edge); });
    }
    change_balance([](const Balance& balance, Real /*edge*/) { return balance.factors(); });
  }

  // Takes a material in hand. `kept` may still hold its unbalanced edges.
  TUMULT_INLINE void take(int id, FirstTwo<Line>* kept = nullptr) {
    take_portions(id);
    if (cells_.fluid().ids.size() == 1)
      return sweep(line_.sloped(), [&](auto at) { faces_.set(at, {1, 1}); });
    if (kept != nullptr && kept->has(id)) {
      kept->with(id, [&](auto& edges) {
        sweep(line_.sloped(), [&](auto at) { faces_.set(at, edges(at)); });
      });
    } else {
      find_edges(id);
    }
    sweep(line_.sloped(), [&](auto at) {
      const Real f = portion_(at).fraction;
      faces_.set(at, {f + rules_(at).low.applied(faces_(at).low),
                      f + rules_(at).high.applied(faces_(at).high)});
    });
  }

  template <class Index>
  TUMULT_INLINE Portion portion(const Index& at) const {
    return portion_(at);
  }
  template <class Index>
  TUMULT_INLINE Edges on_faces(const Index& at) const {
    return faces_(at);
  }
  template <class Index>
  TUMULT_INLINE Real order(const Index& at) const {
    return rules_(at).order;
  }

 private:
  TUMULT_INLINE void set_orders() {
    const int b = cells_.fluid().block;
    const Real3 step_over_width = given_.step_over_width(b);
    const Real order = given_.method.recon == Recon::constant ? 0 : 1;
    if (cells_.fluid().ids.size() == 1) {
      sweep(line_.sloped(), [&](auto at) { rules_.set(at, {order, 0, {}, {}}); });
    } else {
      sweep(line_.sloped(), [&](auto at) {
        rules_.set(at, {order, steepest_fraction(cells_.velocity(at), step_over_width), {}, {}});
      });
    }
    if (!given_.is_troubled(b)) return;
    const BlockView troubled = given_.troubled(b);
    inner_where(
        line_.sloped(),
        [&](auto at) {
          return troubled(Line::below(at)) + troubled(at) + troubled(Line::above(at)) > 0;
        },
        [&](auto at) { rules_.set(at, {}); });
  }

  TUMULT_INLINE void take_portions(int id) {
    line_.barrier();
    cells_.portions(id, [&](auto at, const Portion& portion) { portion_.set(at, portion); });
    line_.barrier();
  }

  // Leaves them in `faces_`.
  TUMULT_INLINE void find_edges(int id) {
    const Real wanted = given_.method.fraction_recon == Recon::constant ? 0 : 1;
    const auto edges =
        reconstruct(line_, Method(given_.method.fraction_recon), sharp,
                    steps_of<Line>([this](auto at) { return portion_(at).fraction; }));
    sweep(line_.sloped(), [&](auto at) {
      const Edges found = edges(at);
      faces_.set(at, bounded_fraction({wanted * found.low, wanted * found.high},
                                      portion_(at).fraction, rules_(at).steepest));
    });
    if (given_.method.thinc_steepness > 0) sharpen(id);
  }

  // The cosine of the angle between the axis and the normal of the interface.
  TUMULT_CALLED static Real squareness(const ClosureView& view, int b, int id, Int3 cell,
                                       Int3 used) {
    Real3 normal{};
    for (int side = 0; side < 6; ++side) {
      const int n = side / 2, sign = 2 * (side % 2) - 1;
      if (used[n] == 1)
        normal[n] += static_cast<Real>(sign) * view.volume_fraction(b, id, cell + sign * unit(n));
    }
    return abs(normal[Line::axis]) / max(sqrt(dot(normal, normal)), real_tiny);
  }

  // Steeper, the more squarely the interface faces along the axis (Xiao, Ii and Chen 2011).
  TUMULT_INLINE void sharpen(int id) {
    const auto down = steps_of<Line>([this](auto at) { return portion_(at).fraction; });
    const auto is_interface = [&](auto at) {
      const Real f = portion_(at).fraction;
      return both(min(f, 1 - f) >= 1e-8_r, minmod(down(at), down(Line::above(at))) != 0);
    };
    inner_where(line_.sloped(), is_interface, [&](auto at) {
      const Real steepness =
          given_.method.thinc_steepness *
          squareness(given_.in, cells_.fluid().block, id, at.ijk, given_.shape.used());
      faces_.set(at,
                 bounded_fraction(edges_thinc(down(at), down(Line::above(at)), steepness + 0.01_r),
                                  portion_(at).fraction, rules_(at).steepest));
    });
  }

  template <class Change>
  TUMULT_INLINE void change_balance(const Change& change) {
    sweep(line_.sloped(), [&](auto at) {
      const CellRules rules = rules_(at);
      rules_.set(at, {rules.order, rules.steepest, change(rules.low, faces_(at).low),
                      change(rules.high, faces_(at).high)});
    });
  }

  Line line_;
  const StageArguments& given_;
  const MixedCells<Line>& cells_;
  OwnLineScratch<CellRules, Line> rules_;
  LineScratch<Portion, Line> portion_;
  LineScratch<Edges, Line> faces_;
};

}  // namespace tumult
