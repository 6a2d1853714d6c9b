#include "physics/drives/surface.hpp"

#include "exec/loops.hpp"
#include "mesh/block_data.hpp"
#include "physics/common/solids_view.hpp"
#include "physics/common/squeeze.hpp"

namespace tumult {
namespace {

using Range = Loop<no_ghost>::Range;

// The mesh as rows of cells that run inwards from the driven side.
struct Rows {
  DrivenSurface surface;
  ClosureView view;
  FieldView depths;
  DeviceSpan<const BlockInfo> info;
  int axis, cells;
  double side_position;

  Rows(const Mesh& mesh, Part copy, const Fluid& fluid, const DrivenSurface& driven)
      : surface(driven),
        view(mesh, fluid, copy),
        depths(driven.is_piston() ? FieldView{} : mesh.view(driven.depth, copy)),
        info(mesh.info().device()),
        axis(driven.side / 2),
        cells(mesh.shape().cells[axis]),
        side_position((driven.side % 2 == 0 ? mesh.spec().low : mesh.spec().high)[axis]) {}

  TUMULT_INLINE int inwards() const { return 1 - 2 * (surface.side % 2); }
  TUMULT_INLINE Real width(int b) const { return static_cast<Real>(info[b].geometry.width[axis]); }

  // The cell of the same row that is number n in the block, counted inwards.
  TUMULT_INLINE Int3 nth(const Int3& cell, int n) const {
    return cell + ((inwards() > 0 ? n : cells - 1 - n) - dot(cell, unit(axis))) * unit(axis);
  }
  TUMULT_INLINE Real inside_of(double position, int b, const Int3& cell) const {
    const Position centre = info[b].geometry.centre(cell);
    const double along = axis == 0 ? centre.x : axis == 1 ? centre.y : centre.z;
    return static_cast<Real>(inwards() * (along - position));
  }
  TUMULT_INLINE bool is_on_side(int b) const {
    return inside_of(side_position, b, nth({}, 0)) < width(b);
  }
  TUMULT_INLINE bool is_empty(int b, const Int3& cell) const {
    return !(view.density(b, cell) > view.empty_density());
  }

  // It is negative behind the surface. Void cannot carry a depth, so it counts as matter, except
  // for that which a run starts with behind the surface.
  TUMULT_INLINE Real depth(int b, const Int3& cell) const {
    if (surface.is_piston()) return inside_of(surface.position, b, cell);
    if (!is_empty(b, cell)) return depths(b)(cell) / view.density(b, cell);
    return surface.is_fresh ? inside_of(surface.position, b, cell) : width(b);
  }
};

// A wall that moves at U is a mirror in which a velocity u becomes 2U - u. The wall stands at the
// face that is nearest to the surface, and one thread takes each row.
struct MirrorMatter {
  Rows rows;
  Pack pack;
  StateVariables variables;
  SolidsView solids;
  int layers;

  TUMULT_INLINE Real velocity(int b, const Int3& cell) const {
    return static_cast<Real>(rows.inwards()) * rows.view.fluid(b).momentum(cell, rows.axis) /
           rows.view.density(b, cell);
  }

  // The normal stress along the row, positive in compression.
  TUMULT_INLINE Real stress(int b, const Int3& cell) const {
    Real total = mechanics_of(rows.view, b, cell).pressure;
    const Int3 n = unit(rows.axis);
    for (const int id : solids.strong_on(b)) {
      const Real inverse_mass = inverse_of_mass(rows.view.fluid.mass(b, id)(cell));
      total -= rows.view.volume_fraction(b, id, cell) *
               solids.history(pack.copy, b, id)
                   .borne_stress(cell, inverse_mass)
                   .along({static_cast<Real>(n.x), static_cast<Real>(n.y), static_cast<Real>(n.z)});
    }
    return total;
  }

  // The change of a quantity over a cell towards the surface, limited by minmod.
  template <class Quantity>
  TUMULT_INLINE Real outward_slope(const Int3& row, int first, int last, const Quantity& of) const {
    if (first == last) return 0;
    const Real second = of(rows.nth(row, first + 1)), outer = of(rows.nth(row, first)) - second,
               inner = last > first + 1 ? second - of(rows.nth(row, first + 2)) : outer;
    return outer * inner <= 0 ? 0 : abs(outer) < abs(inner) ? outer : inner;
  }

  // The velocity at which a surface with this velocity and stress comes to bear the drive's
  // pressure: P - stress = W (U - u), with the impedance W = rho (c + s (U - u)) of a shock. The
  // estimate s = 3/2 only sets how fast that pressure is reached.
  TUMULT_INLINE Real yielding_velocity(const Mechanics& own, Real u, Real on_surface) const {
    const Real excess = static_cast<Real>(rows.surface.value) - on_surface,
               quarter = 0.25_r * own.modulus;
    const Real root = sqrt(quarter) + sqrt(quarter + 1.5_r * max(excess, 0.0_r));
    return u + excess * sqrt(own.inverse_density) / max(root, real_tiny);
  }

  struct Wall {
    Real velocity, stress_slope;
  };

  // The true surface lies `offset` cells outside the centre of the first cell, and the wall a half.
  TUMULT_INLINE Wall wall_before(int b, const Int3& row, int first, int last, Real offset) const {
    const Int3 cell = rows.nth(row, first);
    const auto value = static_cast<Real>(rows.surface.value);
    if (rows.is_empty(b, cell)) return {rows.surface.is_piston() ? value : 0, 0};
    const Real stress_slope =
                   outward_slope(row, first, last, [&](const Int3&at) { return stress(b, at); }),
               u_slope =
                   outward_slope(row, first, last, [&](const Int3&at) { return velocity(b, at); });
    const Real of_surface = rows.surface.is_piston()
                                ? value
                                : yielding_velocity(mechanics_of(rows.view, b, cell),
                                                    velocity(b, cell) + offset * u_slope,
                                                    stress(b, cell) + offset * stress_slope);
    return {of_surface + (0.5_r - offset) * u_slope, stress_slope};
  }

  TUMULT_INLINE void copy(int b, const Int3& from, const Int3& to) const {
    for (const StateVariable& variable : variables) {
      const FieldView& field = pack.view(variable.field);
      for (const int id : pack.ids_of(field, b)) {
        const BlockView q = field(b, id);
        for (int c = 0; c < field.components - field.unread_by_stages; ++c) q(to, c) = q(from, c);
      }
    }
  }

  // The surface bears no shear.
  TUMULT_INLINE void reflect(int b, const Int3& cell, Real wall_velocity) const {
    const FluidBlock fluid = rows.view.fluid(b);
    const Real density = rows.view.density(b, cell), before = fluid.momentum(cell, rows.axis),
               after = 2 * static_cast<Real>(rows.inwards()) * wall_velocity * density - before;
    fluid.momentum(cell, rows.axis) = after;
    fluid.energy(cell) += 0.5_r * (after - before) * ((after + before) / density);
    for (const int id : solids.strong_on(b)) {
      for (int c = 0; c < 3; ++c) {
        if (c != rows.axis) solids.history(pack.copy, b, id)(cell, c) *= -1;
      }
    }
  }

  // The energy of second order in the strain can exceed all the heat of a cold solid.
  TUMULT_INLINE void add_stress(int b, const Int3& cell, Real gain) const {
    const Mechanics own = mechanics_of(rows.view, b, cell);
    if (gain == 0 || rows.is_empty(b, cell) || !(abs(gain) < most_strain * own.modulus)) return;
    const Real strain = gain / own.modulus, energy = 0.5_r * gain * strain;
    squeeze(rows.view, pack, variables, b, cell, own, strain);
    rows.view.fluid(b).energy(cell) += energy;
    for (const int id : rows.view.has_portions(b) ? pack.ids[b] : IdSet{})
      rows.view.energy(b, id)(cell) +=
          energy * (part_of(rows.view, b, id, cell, own).modulus / own.modulus);
  }

  TUMULT_INLINE void set_depth(int b, const Int3& cell, Real depth) const {
    if (!rows.surface.is_piston()) rows.depths(b)(cell) = depth * rows.view.density(b, cell);
  }

  // The cells from `low` to the end of the row follow the next block.
  TUMULT_INLINE void extend(int b, const Int3& row, int low) const {
    const int last = rows.cells + layers - 1;
    const Real depth = rows.depth(b, rows.nth(row, last));
    for (int n = low; n < last; ++n) {
      copy(b, rows.nth(row, last), rows.nth(row, n));
      set_depth(b, rows.nth(row, n), depth - static_cast<Real>(last - n) * rows.width(b));
    }
  }

  // The cells from `low` up to `first` become the image of the matter from `first` to `last`.
  TUMULT_INLINE void mirror(int b, const Int3& row, int low, int first, int last) const {
    // The depth goes on linearly. A receding surface gives back one cell at a time, unless it has
    // left the mesh. Refinement may give two cells one depth, so the third counts too.
    const Real depth = rows.depth(b, rows.nth(row, first));
    const auto rise_after = [&](int n) {
      return n < last ? rows.depth(b, rows.nth(row, n + 1)) - rows.depth(b, rows.nth(row, n)) : 0;
    };
    const Real rise = max(rise_after(first), 0.5_r * rise_after(first + 1)),
               least = first == 0 && rows.is_on_side(b) ? 0 : depth / 1.5_r;
    const Real step = max(rise > 0 ? rise : rows.width(b), least);
    const Wall wall = wall_before(b, row, first, last, min(depth / step, 1.0_r));
    for (int n = first - 1; n >= low; --n) {
      // The image is a cell deeper than a stencil, for the cell that a receding surface gives back.
      const int behind = first - n, near = min(behind, layers + 1),
                image = min(first + near - 1, last);
      const Int3 cell = rows.nth(row, n);
      copy(b, rows.nth(row, image), cell);
      reflect(b, cell, wall.velocity);
      // The gradient of stress that accelerates the matter goes on through the wall.
      add_stress(b, cell, static_cast<Real>(2 * (image - first) + 1) * wall.stress_slope);
      set_depth(b, cell,
                depth - static_cast<Real>(near) * step -
                    static_cast<Real>(behind - near) * rows.width(b));
    }
  }

  // Where the surface overhangs, a row has several stretches of matter.
  TUMULT_INLINE void fill_row(int b, const Int3& row) const {
    const int end = rows.cells + layers, outermost = rows.is_on_side(b) ? 0 : -layers;
    const auto is_behind = [&](int n) {
      return n < outermost || rows.depth(b, rows.nth(row, n)) < 0;
    };
    for (int low = -layers; low < end;) {
      int first = low;
      while (first < end && is_behind(first)) ++first;
      if (first == end) return extend(b, row, low);
      int next = first;
      while (next < end && !is_behind(next)) ++next;
      if (first > low) mirror(b, row, low, first, next - 1);
      low = next;
    }
  }

  TUMULT_INLINE void operator()(const Range& ends, int b) const {
    inner(ends, [&](auto at) { fill_row(b, at.ijk); });
  }
};

struct ExtendDepth {
  Rows rows;

  TUMULT_INLINE void operator()(const Range& ghosts, int b) const {
    inner(ghosts, [&](auto at) {
      const Int3 first = rows.nth(at.ijk, 0);
      const Real depth = rows.depth(b, first), step = rows.depth(b, rows.nth(at.ijk, 1)) - depth;
      const auto beyond = static_cast<Real>(rows.inwards() * dot(first - at.ijk, unit(rows.axis)));
      rows.depths(b)(at.ijk) = rows.view.density(b, first) * (depth - beyond * step);
    });
  }
};

struct MarkDepth {
  Rows rows;

  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    inner(cells, [&](auto at) {
      rows.depths(b)(at.ijk) =
          rows.view.density(b, at.ijk) * rows.inside_of(rows.surface.position, b, at.ijk);
    });
  }
};

struct MarkVacated {
  Rows rows;
  FieldView vacated;
  bool adds;

  TUMULT_INLINE void operator()(const Range& ends, int b) const {
    inner(ends, [&](auto at) {
      Real depth = rows.depth(b, rows.nth(at.ijk, 0)), step = 0;
      for (int n = 0; n < rows.cells; ++n) {
        const Real next = rows.depth(b, rows.nth(at.ijk, min(n + 1, rows.cells - 1)));
        if (n + 1 < rows.cells) step = max(next - depth, 1e-6_r * rows.width(b));
        Real& part = vacated(b)(rows.nth(at.ijk, n));
        part = max(adds ? part : 0, min(max(0.5_r - depth / step, 0.0_r), 1.0_r));
        depth = next;
      }
    });
  }
};

struct WeighSurface {
  Rows rows;

  TUMULT_INLINE void operator()(const Range& cells, int b, double& result) const {
    inner_reduce(cells, result, [&](auto at, double& most) {
      const Real depth = rows.inside_of(rows.surface.position, b, at.ijk);
      if (depth < 0 || depth > rows.width(b)) return;
      most = max<double>(most, rows.is_empty(b, at.ijk) ? 0 : -rows.view.density(b, at.ijk));
    });
  }
};

// It leaves that density in the first cell, over the part of the cell that a total counts.
struct MarkFirstLayer {
  Rows rows;
  FieldView vacated, result;
  IdSet ids;
  double far_position;
  Real margin;

  TUMULT_INLINE Real density(int b, const Int3& cell) const {
    Real sum = 0;
    for (const int id : rows.view.fluid.ids[b])
      sum += ids.has(id) ? rows.view.fluid.mass(b, id)(cell) : 0;
    return sum;
  }

  TUMULT_INLINE void operator()(const Range& ends, int b) const {
    inner(ends, [&](auto at) {
      for (int n = 0; n < rows.cells; ++n) {
        const Int3 cell = rows.nth(at.ijk, n);
        const bool is_first =
            (n > 0 ? rows.depth(b, rows.nth(cell, n - 1)) < 0 : rows.is_on_side(b)) &&
            rows.depth(b, cell) >= 0 &&
            -rows.inside_of(far_position, b, cell) > margin * rows.width(b);
        Real most = 0;
        for (int next = n; is_first && next < min(n + 3, rows.cells); ++next)
          most = max(most, density(b, rows.nth(cell, next)));
        result(b)(cell) = most / max(1 - vacated(b)(cell), 0.5_r);
      }
    });
  }
};

struct MeasureRetreat {
  Rows rows;

  TUMULT_INLINE void operator()(const Range& ends, int b, double& result) const {
    inner_reduce(ends, result, [&](auto at, double& most) {
      const Int3 first = rows.nth(at.ijk, 0), second = rows.nth(at.ijk, 1);
      const Real depth = rows.depth(b, first), step = rows.depth(b, second) - depth;
      if (rows.is_on_side(b) && step > 0 && !rows.is_empty(b, first))
        most = max<double>(most, depth / step - 0.5_r);
    });
  }
};

// One cell of each row.
IndexSpace row_ends(const Mesh& mesh, const BlockList& blocks, Domain domain, int axis) {
  IndexSpace space = mesh.space(blocks, domain);
  space.box.lo[axis] = 0;
  space.box.hi[axis] = 1;
  return space;
}

template <class Kernel, class Space>
double largest_of(const char* label, const Mesh& mesh, const Kernel& kernel, const Space& space) {
  double most = -infinity;
  for (const Partition& blocks : mesh.partitions())
    most = max(most, Loop<no_ghost>::outer_reduce(label, space(blocks.all), Max<double>(), kernel));
  return ranks::largest(most);
}

}  // namespace

void mark_depth(Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface) {
  const MarkDepth kernel{{mesh, mesh.current(), fluid, surface}};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("mark depth", mesh.space(blocks.all), kernel);
  mesh.touch();
}

void extend_depth(const Mesh& mesh, const BoundaryWork& work, const Fluid& fluid,
                  const DrivenSurface& surface) {
  Loop<no_ghost>::outer("depth beyond the side", work.ghosts,
                        ExtendDepth{{mesh, work.pack.copy, fluid, surface}});
}

void mirror_matter(const Mesh& mesh, const BlockList& blocks, Part copy, const Fluid& fluid,
                   const DrivenSurface& surface) {
  Loop<no_ghost>::outer("driven surface", row_ends(mesh, blocks, Domain::entire, surface.side / 2),
                        MirrorMatter{{mesh, copy, fluid, surface},
                                     mesh.pack(copy),
                                     fluid.state.all(),
                                     {mesh, fluid},
                                     mesh.shape().ghosts});
}

void mark_vacated(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface, Field vacated,
                  bool adds) {
  const MarkVacated kernel{{mesh, mesh.current(), fluid, surface}, mesh.view(vacated), adds};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("vacated cells",
                          row_ends(mesh, blocks.all, Domain::interior, surface.side / 2), kernel);
}

double least_surface_density(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface) {
  return -largest_of("weigh the surface", mesh,
                     WeighSurface{{mesh, mesh.current(), fluid, surface}},
                     [&](const BlockList& blocks) { return mesh.space(blocks); });
}

double mass_of_one_layer(Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface, IdSet ids,
                         Field work, double far, int margin) {
  const Activation activation(mesh, work);
  const MarkFirstLayer kernel{{mesh, mesh.current(), fluid, surface},
                              mesh.view(mesh.fields().find(vacated_field).value()),
                              mesh.view(work),
                              ids,
                              far,
                              static_cast<Real>(margin)};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("first layer",
                          row_ends(mesh, blocks.all, Domain::interior, surface.side / 2), kernel);
  return integrate(mesh, {work});
}

double cells_beyond_side(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface) {
  return largest_of("surface beyond the side", mesh,
                    MeasureRetreat{{mesh, mesh.current(), fluid, surface}},
                    [&](const BlockList& blocks) {
                      return row_ends(mesh, blocks, Domain::interior, surface.side / 2);
                    });
}

}  // namespace tumult
