// The equations of level.hpp for one cell, inside a kernel. `Neighbours` has
// conductance(b, c, n), the sum over the cell's faces, and inflow(x, b, c, n).
#pragma once

#include "solvers/level.hpp"

namespace tumult {

enum class Sweep { product, residual, relax, relax_from_zero };

template <class Neighbours, bool coupled, Sweep sweep>
struct CellEquations {
  Neighbours neighbours;
  CellTerms terms;
  Values right, x, result;
  double weight;

  TUMULT_INLINE void operator()(int b, const Int3& /*cell*/, int n) const {
    if constexpr (coupled) {
      all_components(b, n);
    } else {
      result(b, 0, n) = finished(b, 0, n, defect(b, 0, n, 0));
    }
  }
  TUMULT_INLINE void operator()(std::int64_t node) const { (*this)(static_cast<int>(node), {}, 0); }

 private:
  static constexpr bool relaxes = sweep == Sweep::relax || sweep == Sweep::relax_from_zero;

  TUMULT_INLINE double defect(int b, int c, int n, double gain) const {
    if constexpr (sweep == Sweep::relax_from_zero) return right(b, c, n);
    const double negated =
        (neighbours.inflow(x, b, c, n) - terms.sink(b, c, n) * x(b, c, n)) + gain;
    return sweep == Sweep::product ? -negated : right(b, c, n) + negated;
  }

  TUMULT_INLINE double diagonal(int b, int c, int n) const {
    return max(terms.sink(b, c, n) + neighbours.conductance(b, c, n), 1e-300);
  }
  TUMULT_INLINE double moved(int b, int c, int n, double step) const {
    return (sweep == Sweep::relax ? x(b, c, n) : 0) + weight * step;
  }
  TUMULT_INLINE double finished(int b, int c, int n, double value) const {
    return relaxes ? moved(b, c, n, value / diagonal(b, c, n)) : value;
  }

  // The cell's matrix is diagonal plus rank one, which Sherman and Morrison's formula inverts.
  TUMULT_INLINE void all_components(int b, int n) const {
    double given = 0, shares = 0;
    for (int c = 0; c < right.components && sweep != Sweep::relax_from_zero; ++c) {
      given += terms.giving(b, c, n) * x(b, c, n);
      shares += terms.share(b, c, n);
    }
    const double each = shares > 0 ? given / shares : 0;
    double passed = 0, kept = 0;
    for (int c = 0; c < right.components; ++c) {
      const double giving = terms.giving(b, c, n), share = terms.share(b, c, n);
      const double value = result(b, c, n) = defect(b, c, n, share * each - giving * x(b, c, n));
      if constexpr (relaxes) {
        const double own = diagonal(b, c, n), inverse = 1 / (own + giving);
        passed += giving * inverse * value;
        kept += share * (own * inverse);
      }
    }
    const double returned = kept > 0 ? passed / kept : 0;
    for (int c = 0; c < right.components && relaxes; ++c)
      result(b, c, n) = moved(b, c, n,
                              (result(b, c, n) + terms.share(b, c, n) * returned) /
                                  (diagonal(b, c, n) + terms.giving(b, c, n)));
  }
};

// launch(kernel). A system without coupling has one component.
template <Sweep sweep, class Neighbours, class Launch>
void sweep_cells(const Neighbours& neighbours, const CellTerms& terms, const Values& right,
                 const Values& x, const Values& result, double weight, const Launch& launch) {
  if (terms.giving.components > 0) {
    launch(CellEquations<Neighbours, true, sweep>{neighbours, terms, right, x, result, weight});
  } else {
    launch(CellEquations<Neighbours, false, sweep>{neighbours, terms, right, x, result, weight});
  }
}

// The conductance of a wall to a cell twice as deep, given that between its two halves.
TUMULT_INLINE double deepened_wall(double wall, double inside) {
  return wall + inside > 0 ? wall * (2 * inside / (wall + 2 * inside)) : 0;
}

}  // namespace tumult
