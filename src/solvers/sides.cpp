#include "solvers/sides.hpp"

#include "exec/par_for.hpp"

namespace tumult {
namespace {

using Mode = Sides::Mode;

// The points (i, j) of one side of a block.
struct Plane {
  int axis, rows, columns, row_step, column_step;
  int face, cell, ghost;  // the offsets of point (0, 0)
  bool pairs_i, pairs_j;  // whether the tangents are used axes

  TUMULT_INLINE Plane(const Grid& grid, int side) : axis(side / 2) {
    const int u = first_tangent(axis), v = second_tangent(axis), step = grid.layout.strides[axis];
    rows = grid.shape.cells[u], row_step = grid.layout.strides[u];
    columns = grid.shape.cells[v], column_step = grid.layout.strides[v];
    pairs_i = u < grid.shape.dimensions, pairs_j = v < grid.shape.dimensions;
    face = side % 2 * grid.shape.cells[axis] * step;
    cell = face - side % 2 * step;
    ghost = face - (1 - side % 2) * step;
  }

  TUMULT_INLINE int offset(int i, int j) const { return i * row_step + j * column_step; }
  TUMULT_INLINE int index(int c, int i, int j) const { return (c * columns + j) * rows + i; }

  // body(component, i, j)
  template <class Body>
  TUMULT_INLINE void for_each(const Team& team, int components, const Body& body) const {
    if constexpr (backend::simd_teams) {
      for_each_point({{}, {rows, columns, components}},
                     [&](const Int3& p) { body(p.z, p.x, p.y); });
    } else {
      const Box box{{}, {rows, columns, components}};
      par_for_inner(team, box.size(),
                    [&](int n) { body(box.point(n).z, box.point(n).x, box.point(n).y); });
    }
  }
};

template <Mode mode>
struct Exchange {
  static constexpr bool of_cells = mode <= Mode::upwind;

  Grid grid;
  DeviceSpan<const Link> links;
  Values values;
  Faces faces;
  int components;
  std::ptrdiff_t side_size;  // in a buffer, with all components
  const double* inbox;

  TUMULT_INLINE double& own(const Plane& plane, int b, int c, int offset) const {
    return of_cells ? values(b, c, plane.cell + offset)
                    : faces[plane.axis](b, c, plane.face + offset);
  }

  // Of the points that share a coarser neighbour's face: the cells' mean, or the faces' sum.
  TUMULT_INLINE double gathered(const Plane& plane, int b, int c, int i, int j) const {
    const int count_i = plane.pairs_i ? 2 : 1, count_j = plane.pairs_j ? 2 : 1;
    double sum = 0, weights = 0;
    for (int n = 0; n < count_i * count_j; ++n) {
      const int offset = plane.offset((i & ~1) + n % count_i, (j & ~1) + n / count_i);
      const int own_face = mode == Mode::upwind ? c / (components / faces.x.components) : c;
      const double weight =
          of_cells && mode != Mode::plain ? faces[plane.axis](b, own_face, plane.face + offset) : 1;
      sum += weight * own(plane, b, c, offset);
      weights += weight;
    }
    return !of_cells ? sum : weights > 0 ? sum / weights : 0;
  }

  TUMULT_INLINE double offered(const Plane& plane, bool to_coarser, int b, int c, int i,
                               int j) const {
    return to_coarser ? gathered(plane, b, c, i, j) : own(plane, b, c, plane.offset(i, j));
  }

  TUMULT_INLINE double taken(const Plane& theirs, bool from_finer, int other, int c, int i,
                             int j) const {
    return other >= 0 ? offered(theirs, from_finer, other, c, i, j)
                      : inbox[~other * side_size + theirs.index(c, i, j)];
  }

  // store(plane, c, i, j, value) with the new ghost or face.
  template <class Store>
  TUMULT_INLINE void receive(const Team& team, int b, int side, const Store& store) const {
    const Link link = links[6 * b + side];
    const Plane plane(grid, side), theirs(grid, side ^ 1);
    if (link.kind == Link::same) {
      const int other = link.others[0];
      plane.for_each(team, components, [&](int c, int i, int j) {
        double value = taken(theirs, false, other, c, i, j);
        if (!of_cells)
          value = (mode == Mode::add ? 1 : 0.5) * (value + own(plane, b, c, plane.offset(i, j)));
        store(plane, c, i, j, value);
      });
    } else if (link.kind == Link::finer) {
      plane.for_each(team, components, [&](int c, int i, int j) {
        const int half_i = 2 * i >= plane.rows ? 1 : 0, half_j = 2 * j >= plane.columns ? 1 : 0;
        const double value = taken(theirs, true, links[6 * b + side].others[half_i + 2 * half_j], c,
                                   2 * i - half_i * plane.rows, 2 * j - half_j * plane.columns);
        store(plane, c, i, j,
              mode == Mode::add ? value + own(plane, b, c, plane.offset(i, j)) : value);
      });
    } else if (link.kind == Link::coarser) {
      plane.for_each(team, components, [&](int c, int i, int j) {
        const double mine = own(plane, b, c, plane.offset(i, j));
        double value =
            taken(theirs, false, link.others[0], c, (i + link.quarter % 2 * plane.rows) / 2,
                  (j + link.quarter / 2 * plane.columns) / 2);
        if (mode == Mode::weighted) value += mine - gathered(plane, b, c, i, j);
        if (mode == Mode::add) value = mine + value / (1 << (grid.shape.dimensions - 1));
        store(plane, c, i, j, mode == Mode::reconcile ? mine : value);
      });
    }
  }
};

template <Mode mode>
struct Send : Exchange<mode> {
  DeviceSpan<const int> sent;
  double* outbox;

  TUMULT_INLINE void operator()(const Team& team, int n) const {
    const Plane plane(this->grid, sent[n] % 6);
    const bool to_coarser = this->links[sent[n]].kind == Link::coarser;
    plane.for_each(team, this->components, [&](int c, int i, int j) {
      outbox[n * this->side_size + plane.index(c, i, j)] =
          this->offered(plane, to_coarser, sent[n] / 6, c, i, j);
    });
  }
};

// New values of faces wait in `results`, since neighbours still read the old ones.
template <Mode mode>
struct Receive : Exchange<mode> {
  double* results;
  bool settle;

  TUMULT_INLINE void operator()(const Team& team, int n) const {
    const int sides = 2 * this->grid.shape.dimensions, b = n / sides, side = n % sides;
    if constexpr (Exchange<mode>::of_cells) {
      this->receive(team, b, side, [&](const Plane& plane, int c, int i, int j, double value) {
        this->values(b, c, plane.ghost + plane.offset(i, j)) = value;
      });
    } else if (!settle) {
      this->receive(team, b, side, [&](const Plane& plane, int c, int i, int j, double value) {
        results[n * this->side_size + plane.index(c, i, j)] = value;
      });
    } else if (this->links[6 * b + side].kind != Link::wall) {
      const Plane plane(this->grid, side);
      plane.for_each(team, this->components, [&](int c, int i, int j) {
        this->own(plane, b, c, plane.offset(i, j)) =
            results[n * this->side_size + plane.index(c, i, j)];
      });
    }
  }
};

}  // namespace

template <Mode mode>
void Sides::exchange(const Grid& grid, const Values& values, const Faces& faces) {
  const int components = Exchange<mode>::of_cells ? values.components : faces.x.components;
  const int sides = grid.blocks * 2 * grid.shape.dimensions;
  const std::ptrdiff_t side_size = std::ptrdiff_t{grid.shape.side_size()} * components;
  channel_.open(links_->sends(), links_->receives(), side_size * sizeof(double));
  const Exchange<mode> shared{
      grid, links(), values, faces, components, side_size, channel_.inbox<double>()};
  if (!links_->sent().empty())
    par_for_outer("send sides", links_->sent().size(), 0,
                  Send<mode>{shared, links_->sent().device(), channel_.outbox<double>()});
  channel_.post();
  channel_.wait();
  if (!Exchange<mode>::of_cells) results_.resize(sides * side_size);
  par_for_outer("receive sides", sides, 0, Receive<mode>{shared, results_.data(), false});
  if (!Exchange<mode>::of_cells)
    par_for_outer("settle sides", sides, 0, Receive<mode>{shared, results_.data(), true});
}

void Sides::fill_ghosts(const Grid& grid, const Values& values) {
  exchange<Mode::plain>(grid, values, {});
}
void Sides::fill_ghosts(const Grid& grid, const Values& values, const Faces& conductances) {
  exchange<Mode::weighted>(grid, values, conductances);
}
void Sides::fill_upwind(const Grid& grid, const Values& values, const Faces& openings) {
  exchange<Mode::upwind>(grid, values, openings);
}
void Sides::reconcile(const Grid& grid, const Faces& faces) {
  exchange<Mode::reconcile>(grid, {}, faces);
}
void Sides::add(const Grid& grid, const Faces& faces) { exchange<Mode::add>(grid, {}, faces); }

}  // namespace tumult
