// Resistive diffusion, by the Runge-Kutta-Legendre methods of Meyer, Balsara and Aslam (2014). The
// recurrence is kept for the summed electric field, in place of the field itself.
#include "base/errors.hpp"
#include "exec/strip_loops.hpp"
#include "matter/collisions.hpp"
#include "mesh/block_data.hpp"
#include "physics/common/matter_view.hpp"
#include "physics/mhd/split.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

constexpr double most_stages = 1e4;

enum Finding { fastest_rate, any_entry, any_matter, findings };

struct CellDiffusivity {
  MatterView matter;
  FieldView cells;
  Resistivity rules;
  double most;
  Tally* found;

  // Spitzer's diffusivity across the field (NRL Plasma Formulary), with ions of at least one
  // charge. The materials of a cell conduct in parallel.
  TUMULT_INLINE Lanes spitzer(const Strip& at) const {
    Lanes conductivity = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const Ionisation& material = matter.ionisations[part.id];
      const TemperaturesOf<Lanes> t = matter.temperatures(at, part);
      const Lanes ev = t.electrons * (cgs::boltzmann / cgs::electron_volt),
                  charge = max(material.at(part.rho, t.electrons).value, 1.0);
      Lanes log = rules.coulomb_log;
      if (rules.coulomb_log == 0)
        log = Collisions({CoulombLog::lee_more, 1, 0}, material, part.rho, t).dense_log();
      conductivity += part.of(ev * sqrt(ev) / (8.2e5 * charge * log));
    });
    return 1 / max(conductivity, 1 / most);
  }

  TUMULT_INLINE void operator()(const Strip& at) const {
    Lanes own = rules.diffusivity;
    if (rules.law == Resistivity::spitzer) own = spitzer(at);
    const Mask vacuum = matter.density(at) < rules.vacuum_density;
    write(cells(at.b), at, cell_diffusivity, select(vacuum, max(own, most), own));
    tally_largest(&found[any_matter], select(vacuum, 0, 1));
  }
};

// The cells around an edge conduct in parallel, so it takes the harmonic mean of their
// diffusivities. This also reports the fastest rate at which any mode may decay.
template <int axis>
struct EdgeDiffusivity : Currents {
  FieldView cells, work;
  DomainSides walls;
  Tally* results;

  TUMULT_INLINE void operator()(const Points::Range& edges, int b) const {
    constexpr int next_axis = (axis + 1) % 3, last_axis = (axis + 2) % 3;
    const Int3 next = shape.used() * unit(next_axis), last = shape.used() * unit(last_axis);
    const BlockView own = cells(b), result = work(b).element(axis);
    const Geometry geometry = info[b].geometry;
    const Real3 inverse = info[b].inverse_width;
    const Real stiffness = dot(inverse * inverse, {geometry.radial.power > 0 ? 6.0_r : 4, 4, 4});
    const auto plane = [&](int side) {
      const bool driven = axis == 1 && (outside.sides >> side & 1) != 0;
      return driven ? INT32_MIN : walls.plane(side, shape, geometry);
    };
    const int planes[] = {plane(2 * next_axis), plane(2 * next_axis + 1), plane(2 * last_axis),
                          plane(2 * last_axis + 1)};
    inner_tally(edges, Max<Tally>(), &results[fastest_rate], [&](auto at) {
      const Int3 p = at.ijk;
      const Real q[] = {own(p, cell_diffusivity), own(p - next - last, cell_diffusivity),
                        own(p - next, cell_diffusivity), own(p - last, cell_diffusivity)};
      const Real least = min(min(q[0], q[1]), min(q[2], q[3])),
                 mean = 4 * least / ((least / q[0] + least / q[1]) + (least / q[2] + least / q[3]));
      const bool on_wall = either(either(p[next_axis] == planes[0], p[next_axis] == planes[1]),
                                  either(p[last_axis] == planes[2], p[last_axis] == planes[3]));
      const Real found = both(least > 0, !on_wall) ? mean : 0;
      result(at, edge_diffusivity) = found;
      return ordered_key(stiffness * found);
    });
    if (axis != 1) return;
    inner_on_plane<0>(edges, outside.plane(1, shape, geometry), [&](auto at) {
      tally(Max<Tally>(), &results[any_entry], ordered_key(result(at, edge_diffusivity)));
    });
  }
};

// sum = last * sum + older * older sum + own * change + first * first change, where a change is the
// electric field times the step.
struct Weights {
  Real last, older, own, first;
};

template <int axis>
struct AddStage : Currents {
  FieldView field, work, electric;
  Weights weights;
  Real dt;
  bool starts;

  TUMULT_INLINE void operator()(const Points::Range& edges, int b) const {
    const BlockView faces = field(b), kept = work(b).element(axis), sum = electric(b).element(axis);
    const Weights w = weights;
    const auto value = [&](int element, const Int3& face) { return faces.element(element)(face); };
    with<axis>(b, value, [&](const auto& current) {
      const auto change = [&](auto at) {
        return dt * kept(at, edge_diffusivity) * current(at.ijk);
      };
      if (starts) {
        return inner(edges, [&](auto at) {
          kept(at, first_change) = change(at);
          kept(at, older_sum) = 0;
          sum(at) = w.own * kept(at, first_change);
        });
      }
      inner(edges, [&](auto at) {
        const Real before = sum(at);
        sum(at) = (w.last * before + w.older * kept(at, older_sum)) +
                  (w.own * change(at) + w.first * kept(at, first_change));
        kept(at, older_sum) = before;
      });
    });
  }
};

// Leaves in the cells at the driven side what Poynting's flux has brought in, for each unit volume.
// Through an open side, the flow of the step has also carried field out.
struct Deliver : Currents {
  MatterView matter;
  FieldView field, electric, cells;
  Real dt;

  TUMULT_INLINE Real velocity(int b, const Int3& cell) const {
    const auto density = static_cast<Real>(matter.density(b, cell));
    return matter.state.momentum(b)(cell, 0) / max(density, real_tiny);
  }

  TUMULT_INLINE void operator()(const Points::Range& range, int b) const {
    const Geometry geometry = info[b].geometry;
    const int side = outside.plane(1, shape, geometry);
    const BlockView along_z = electric(b).element(1), result = cells(b);
    inner(range, [&](auto at) {
      const Int3 edge = at.ijk + unit(0);
      const auto given = static_cast<Real>(moment / geometry.position(0, edge.x)),
                 opening = static_cast<Real>(geometry.area(0, edge) / geometry.volume(at.ijk));
      result(at) = 0;
      if (edge.x != side) return;
      const Real travel = 0.5_r * dt * (velocity(b, at.ijk) + velocity(b, edge));
      result(at) = -(along_z(edge) + travel * field(b).element(2)(at.ijk)) * given * opening;
    });
  }
};

double delivered_energy(const Mesh& mesh, const SplitField& split, const Currents& currents,
                        double dt) {
  const Magnetic& magnetic = split.magnetic();
  const Deliver kernel{currents,
                       {mesh, split.fluid()},
                       mesh.view(magnetic.field),
                       mesh.view(magnetic.electric),
                       mesh.view(magnetic.cells),
                       static_cast<Real>(dt)};
  for (const Partition& blocks : mesh.partitions())
    Points::outer("delivered energy", mesh.space(blocks.all), kernel);
  return integrate(mesh, {magnetic.cells});
}

// The weights of stage j of s. The first order damps short waves far better, as vacuum needs.
Weights weights_of(int j, int s, bool second_order) {
  const auto b = [&](int n) {
    return !second_order ? 1 : n <= 2 ? 1.0 / 3 : (n * (n + 1.0) - 2) / (2 * n * (n + 1.0));
  };
  const double w = second_order ? 4 / (s * (s + 1.0) - 2) : 2 / (s * (s + 1.0));
  if (j == 1) return {0, 0, static_cast<Real>(b(1) * w), 0};
  const double mu = (2 * j - 1.0) / j * b(j) / b(j - 1), nu = (1.0 - j) / j * b(j) / b(j - 2);
  return {static_cast<Real>(mu), static_cast<Real>(nu), static_cast<Real>(mu * w),
          static_cast<Real>((b(j - 1) - 1) * mu * w)};
}

// Returns each Finding, over all ranks.
std::vector<Tally> set_diffusivities(const Mesh& mesh, const SplitField& split,
                                     const CellDiffusivity& in_cells, const Currents& currents) {
  for (const Partition& blocks : mesh.partitions())
    for_strips("cell diffusivity", mesh.space(blocks.all, Domain::interior, 1), in_cells);
  const unsigned axis_side = mesh.spec().has_axis() ? 1 : 0;
  const DomainSides walls(mesh.spec(), split.magnetic().conducting_sides & ~axis_side);
  for_edges(mesh, [&](auto axis, const IndexSpace& edges) {
    Points::outer("edge diffusivity", edges,
                  EdgeDiffusivity<axis>{currents, in_cells.cells, mesh.view(split.magnetic().faces),
                                        walls, mesh.tallies().data()});
  });
  std::vector<Tally> found = mesh.tallies().to_vector();
  ranks::combine(found, ranks::Combine::max);
  return found;
}

}  // namespace

Diffusion diffuse_field(Mesh& mesh, const SplitField& split, const Resistivity& resistivity,
                        const OuterField& outer, double least_width, double dt) {
  const Magnetic& magnetic = split.magnetic();
  mesh.fill_ghosts();
  const Currents currents(mesh, outer);
  const double most = resistivity.reach * mesh.spec().length() * least_width / dt;
  mesh.tallies().assign(std::vector<Tally>(findings));
  const CellDiffusivity in_cells{
      {mesh, split.fluid()}, mesh.view(magnetic.cells), resistivity, most, mesh.tallies().data()};
  const std::vector<Tally> found = set_diffusivities(mesh, split, in_cells, currents);
  Diffusion result{0, found[any_entry] > 0, found[any_matter] > 0, 0, 0};
  const double stiffness = dt * from_ordered_key(found[fastest_rate]);
  if (!(stiffness > 0)) return result;
  if (stiffness > most_stages * most_stages)
    throw RunError("resistive diffusion would take over 10000 stages in one step");
  const bool second_order = resistivity.vacuum_density == 0;
  const double needed = second_order ? 2 * stiffness + 2 : stiffness;  // by s^2 + s
  const int stages = static_cast<int>(std::sqrt(1.1 * needed)) + 1;
  split.begin(mesh);
  for (int j = 1; j <= stages; ++j) {
    for_edges(mesh, [&](auto axis, const IndexSpace& edges) {
      Points::outer(
          "resistive stage", edges,
          AddStage<axis>{currents, mesh.view(magnetic.field), mesh.view(magnetic.faces),
                         mesh.view(magnetic.electric), weights_of(j, stages, second_order),
                         static_cast<Real>(dt), j == 1});
    });
    split.apply(mesh);
  }
  split.end(mesh, outer, true);
  result.stages = stages;
  if (outer.driven) result.delivered = delivered_energy(mesh, split, currents, dt);
  if (resistivity.vacuum_density > 0)
    result.vacuum_heat = integrate(mesh, {magnetic.faces}, cell_heat);
  return result;
}

}  // namespace tumult
