#include "physics/lasers/medium.hpp"

#include "physics/common/largest.hpp"
#include "physics/lasers/absorption.hpp"

namespace tumult {
namespace {

// A cell that hydrodynamics left invalid is transparent, since its step will be redone.
struct SeeCells {
  MatterView matter;
  MediumRules rules;
  FieldView densities;
  MediumView medium;

  TUMULT_INLINE void operator()(const Strip& at) const {
    Lanes electrons = 0, rate = 0, heat = 0, warming = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const Lanes t = matter.temperature(at, part);
      const Absorber own = absorber_of(matter, rules, part, t);
      const Lanes held = max(own.heat, matter.heat(part, t).capacity * t);
      electrons += own.electrons;
      rate += own.rate;
      heat += held;
      warming += select(held > 0, own.rate * own.rate / held, 0);
    });
    // Separate materials are heated in proportion to their rates.
    if (matter.separate) heat = rate * rate / warming;
    const Mask seen = matter.is_valid(at) && electrons > 0 && rate > 0 && rate < 1e100;
    const Lanes collisions = select(seen, rate / (cgs::light_speed * electrons), 0),
                t = matter.temperature(at);
    write(densities(at.b), at, 0, select(seen, electrons, 0));
    heat = select(seen, heat, 1);
    at.for_each(true, [&](int n, const Int3& cell) {
      const std::int64_t index = medium.index(at.b, cell);
      medium.optical[index * medium.values + Optical::collisions] = lane(collisions, n);
      medium.optical[index * medium.values + Optical::heat] = lane(heat, n);
      medium.temperature[index] = lane(t, n);
      medium.absorbed[index] = medium.depth[index] = medium.light[index] = 0;
    });
  }
};

// The density at the low corner of a cell, from the means of the cells around it. The fourth order
// takes away a sixth of the second differences, which are limited as in Colella and Sekora, J.
// Comput. Phys. 227, 7069 (2008).
TUMULT_INLINE double node_density(const BlockView& n, const Int3& node, int dimensions,
                                  bool fourth_order) {
  double sum = 0;
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    const Int3 cell = node - Int3{corner & 1, corner >> 1 & 1, corner >> 2};
    sum += n(cell);
    for (int axis = 0; axis < dimensions && fourth_order; ++axis) {
      if ((corner >> axis & 1) != 0) continue;
      const auto curvature = [&](const Int3& at) {
        return (n(at + unit(axis)) + n(at - unit(axis))) - 2 * n(at);
      };
      const Real above = curvature(cell), below = curvature(cell - unit(axis));
      sum -= minmod(0.5_r * (above + below), 2 * minmod(above, below)) / 3;
    }
  }
  return max(sum / (1 << dimensions), 0.0);
}

// Each cell gets the plane that fits its corners best. A corner that is not `thin` has at most
// twice the cell's own density, so that gas beside a solid stays thin, and the solid has a sharp
// surface. A thin one is left as it is, so that the edge of a plasma refracts as a surface, not as
// stairs.
template <int dimensions>
struct FitPlanes {
  static constexpr int corners = 1 << dimensions;

  FieldView densities;
  MediumView medium;
  DeviceSpan<const BlockInfo> info;
  DeviceSpan<const Link> links;
  MediumRules rules;
  int open_sides;  // a bit for each side whose ghosts only repeat the last cell

  TUMULT_INLINE void operator()(int b, const Int3& cell) const {
    const BlockView n = densities(b);
    double at[corners];
    TUMULT_UNROLL
    for (int c = 0; c < corners; ++c)
      at[c] =
          node_density(n, cell + Int3{c & 1, c >> 1 & 1, c >> 2}, dimensions, rules.fourth_order);
    TUMULT_UNROLL
    for (int side = 0; side < 2 * dimensions; ++side) {
      const int axis = side / 2, high = side % 2;
      if (cell[axis] != high * (medium.cells[axis] - 1) || (open_sides >> side & 1) == 0 ||
          links[6 * b + side].kind != Link::wall)
        continue;
      TUMULT_UNROLL
      for (int c = 0; c < corners; ++c) {
        if ((c >> axis & 1) == high) at[c] = max(2 * at[c] - at[c ^ 1 << axis], 0.0);
      }
    }
    const double own = n(cell);
    double density = 0, highest = 0, rises[dimensions] = {};
    TUMULT_UNROLL
    for (int c = 0; c < corners; ++c) {
      const double corner = min(at[c], max(2 * own, 2 * rules.thin - at[c])),
                   value = corner * (1.0 / corners);
      highest = max(highest, corner);
      density += value;
      TUMULT_UNROLL
      for (int axis = 0; axis < dimensions; ++axis)
        rises[axis] += ((c >> axis & 1) != 0 ? 2 : -2) * value;
    }
    const Geometry& block = info[b].geometry;
    double* optical = medium.optical + medium.index(b, cell) * medium.values;
    TUMULT_UNROLL
    for (int axis = 0; axis < dimensions; ++axis) {
      double low = 0, high = block.width[axis], slope = 0;
      if (axis == 0 && block.radial.power > 0) {  // the cell on the axis has no radial slope
        const double inner = block.position(0, cell.x), outer = block.position(0, cell.x + 1);
        if (inner > 0.5 * block.width.x) low = 1 / (inner * inner), high = 1 / (outer * outer);
        if (low > 0) slope = rises[0] / (high - low);
      } else {
        slope = rises[axis] / high;
      }
      optical[Optical::slopes + axis] = slope;
      density -= slope * (0.5 * (low + high));
    }
    optical[Optical::density] = density;
    if (highest > 2 * own)
      optical[Optical::collisions] *= (2 * own / highest) * (2 * own / highest);
    optical[Optical::heat] *= block.volume(cell);
  }
};

template <int dimensions>
void fit_planes(const Mesh& mesh, const FieldView& densities, const MediumView& medium,
                const MediumRules& rules) {
  int open_sides = 0;
  for (int side = 0; side < 6; ++side)
    open_sides |= mesh.spec().boundaries[side] == "reflecting" ? 0 : 1 << side;
  par_for("laser densities", mesh.blocks(), mesh.shape().interior(),
          FitPlanes<dimensions>{densities, medium, mesh.info().device(), mesh.links().device(),
                                rules, open_sides});
}

// Rays that meet the axis of r and z make a focus whose intensity goes as 1 / r. That would heat a
// channel there, which would draw in more rays, where real light diffracts and real beams are not
// so round. So the lit ones among the innermost cells of a row are heated alike for each electron.
struct SpreadAroundAxis {
  static constexpr int cells = 3;

  FieldView densities;
  MediumView medium;
  DeviceSpan<const BlockInfo> info;

  TUMULT_INLINE void operator()(int b, const Int3& row) const {
    const Radial radial = info[b].geometry.radial;
    if (radial.first != 0) return;
    Tally* absorbed = medium.absorbed + medium.index(b, row);
    const auto electrons = [&](int n) {
      return absorbed[n] > 0 ? radial.volume(n) * densities(b)(row + n * unit(0)) : 0;
    };
    Tally total = 0, given = 0;
    double all = 0, so_far = 0;
    for (int n = 0; n < cells; ++n) total += absorbed[n], all += electrons(n);
    for (int n = 0; n < cells && all > 0; ++n) {
      so_far += electrons(n);
      absorbed[n] = static_cast<Tally>(static_cast<double>(total) * (so_far / all)) - given;
      given += absorbed[n];
    }
  }
};

struct WriteNodes {
  FieldView densities, nodes;
  Box inside;
  int dimensions;
  bool fourth_order;

  // Ghosts repeat the nearest node.
  TUMULT_INLINE void operator()(int b, const Int3& node) const {
    Int3 nearest = node;
    for (int axis = 0; axis < 3; ++axis)
      nearest[axis] = min(max(node[axis], 0), inside.hi[axis] - 1);
    nodes(b)(node) =
        static_cast<Real>(node_density(densities(b), nearest, dimensions, fourth_order));
  }
};

struct ReadDensity {
  FieldView densities;

  TUMULT_INLINE Lanes operator()(const Strip& at) const { return read(densities(at.b), at); }
};

}  // namespace

Medium::Medium(const MediumRules& rules, const Fluid& fluid, Fields& fields, int dimensions)
    : rules_(rules),
      fluid_(fluid),
      electrons_(
          fields.add({.name = "lasers.electrons", .flags = flag::on_demand | flag::fill_ghost})),
      exchanged_({electrons_}) {
  view_.values = Optical::slopes + dimensions;
  fields.work_size += view_.values + 4;
}

Field Medium::find_densities(Mesh& mesh) {
  mesh.activate(electrons_);
  const auto cells = static_cast<std::size_t>(mesh.blocks()) * mesh.shape().interior().size();
  optical_.resize(cells * view_.values);
  temperature_.resize(cells);
  for (Array<Tally>* tallies : {&absorbed_, &depth_, &light_}) tallies->resize(cells);
  view_ = {mesh.shape().cells, view_.values,  optical_.data(), temperature_.data(),
           absorbed_.data(),   depth_.data(), light_.data()};
  const SeeCells kernel{{mesh, fluid_}, rules_, mesh.view(electrons_), view_};
  for (const Partition& blocks : mesh.partitions())
    for_strips("laser opacities", mesh.space(blocks.all), kernel);
  mesh.fill_ghosts(exchanged_, mesh.current());
  return electrons_;
}

void Medium::update(Mesh& mesh) {
  find_densities(mesh);
  const int dimensions = mesh.shape().dimensions;
  (dimensions == 1   ? fit_planes<1>
   : dimensions == 2 ? fit_planes<2>
                     : fit_planes<3>)(mesh, mesh.view(electrons_), view_, rules_);
}

void Medium::spread_around_axis(const Mesh& mesh) const {
  if (!mesh.spec().has_axis() || mesh.shape().dimensions == 1) return;
  par_for("laser axis", mesh.blocks(), {{}, {1, view_.cells.y, 1}},
          SpreadAroundAxis{mesh.view(electrons_), view_, mesh.info().device()});
}

void Medium::derive_nodes(const Mesh& mesh, Field nodes) const {
  const Shape& shape = mesh.shape();
  par_for("laser nodes", mesh.blocks(), shape.entire(Centring::node),
          WriteNodes{mesh.view(electrons_), mesh.view(nodes), shape.interior(Centring::node),
                     shape.dimensions, rules_.fourth_order});
}

double Medium::highest_density(const Mesh& mesh) const {
  return largest(mesh, "highest density", ReadDensity{mesh.view(electrons_)});
}

}  // namespace tumult
