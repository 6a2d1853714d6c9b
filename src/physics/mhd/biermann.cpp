// The Biermann battery. Less a gradient, the electric field of the electrons' pressure is
// -(k / e) T grad s, with s = ln n - 3/2 ln T. Its circulation is an area in the plane of T and s,
// so it vanishes if either is uniform: in a front that conducts, and in one that only compresses
// the electrons. A shock or an interface across which T jumps has no such area that converges, and
// is masked.
#include "base/constants.hpp"
#include "exec/strip_loops.hpp"
#include "physics/common/matter_view.hpp"
#include "physics/mhd/split.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

// The components of Magnetic::cells.
enum Work { temperature, entropy, mixing, weight };

// The weight falls to 0 as the relative jump in T across a cell doubles from this, and as a cell's
// compression or its lesser materials double from this.
constexpr Real resolved_jump = 0.01_r, onset = 0.002_r;

struct ReadElectrons {
  MatterView matter;
  FieldView cells;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes t = max(matter.temperature(at), 1e-30);
    Lanes number = 0, most = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const Ionisation& material = matter.ionisations[part.id];
      number +=
          part.of(part.rho * max(material.at(part.rho, t).value, 1e-3) / material.atomic_mass);
      most = max(most, part.of(1));
    });
    write(cells(at.b), at, temperature, t);
    write(cells(at.b), at, entropy, portable::log(max(number, 1e-200) / (t * sqrt(t))));
    write(cells(at.b), at, mixing, 1 - most);
  }
};

struct WeighCells {
  MatterView matter;
  FieldView cells;
  int dimensions;
  Real vacuum_density;

  TUMULT_INLINE static Real ramp(Real value, Real start) {
    return min(max(value / start - 1, 0.0_r), 1.0_r);
  }

  TUMULT_INLINE void operator()(const Loop<no_ghost, Order::boiv>::Range& point, int b) const {
    const Int3 cell = point.cell;
    const BlockView own = cells(b), momentum = matter.state.momentum(b);
    const auto density = [&](const Int3& at) { return static_cast<Real>(matter.density(b, at)); };
    Real jump = 0, closing = 0, mixed = own(cell, mixing);
    for (int axis = 0; axis < dimensions; ++axis) {
      const Int3 low = cell - unit(axis), high = cell + unit(axis);
      jump = max(jump, abs(own(high, temperature) - own(low, temperature)) /
                           (own(high, temperature) + own(low, temperature)));
      closing += momentum(low, axis) / density(low) - momentum(high, axis) / density(high);
      mixed = max(mixed, max(own(low, mixing), own(high, mixing)));
    }
    const Real mach = closing * sqrt(density(cell) / matter.closed(b)(cell, ClosedFields::modulus));
    const Real front = ramp(max(mach, mixed), onset) * ramp(jump, resolved_jump);
    own(cell, weight) = density(cell) < vacuum_density ? 0 : 1 - front;
  }
};

struct BatteryField {
  FieldView cells, electric;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  int axis;
  Real factor;

  TUMULT_INLINE void operator()(const Points::Range& edges, int b) const {
    const BlockView own = cells(b), result = electric(b).element(axis);
    const Int3 along = used * unit(axis), next = used * unit((axis + 1) % 3),
               last = used * unit((axis + 2) % 3);
    const Real scale = factor * info[b].inverse_width[axis];
    const auto mean = [&](const Int3& p, int c) {
      return 0.25_r *
             ((own(p, c) + own(p - next - last, c)) + (own(p - next, c) + own(p - last, c)));
    };
    inner(edges, [&](auto at) {
      const Int3 p = at.ijk;
      const Real t = 0.5_r * mean(p, temperature) +
                     0.25_r * (mean(p - along, temperature) + mean(p + along, temperature)),
                 rise = 0.5_r * (mean(p + along, entropy) - mean(p - along, entropy));
      const auto least = [&](const Int3& q) {
        return min(min(own(q, weight), own(q - next - last, weight)),
                   min(own(q - next, weight), own(q - last, weight)));
      };
      result(at) = scale * t * rise * min(least(p), min(least(p - along), least(p + along)));
    });
  }
};

}  // namespace

void run_biermann_battery(Mesh& mesh, const SplitField& split, double dt) {
  constexpr double root_4pi = 3.5449077018110318;
  const Magnetic& magnetic = split.magnetic();
  mesh.fill_ghosts();
  const MatterView matter(mesh, split.fluid());
  const FieldView cells = mesh.view(magnetic.cells);
  const auto factor = static_cast<Real>(-handedness(mesh.spec()) * dt * cgs::light_speed *
                                        cgs::boltzmann / (cgs::elementary_charge * root_4pi));
  for (const Partition& blocks : mesh.partitions()) {
    for_strips("read electrons", mesh.space(blocks.all, Domain::interior, 2),
               ReadElectrons{matter, cells});
    Loop<no_ghost, Order::boiv>::outer("weigh battery", mesh.space(blocks.all, Domain::interior, 1),
                                       WeighCells{matter, cells, mesh.shape().dimensions,
                                                  static_cast<Real>(magnetic.vacuum_density)});
    for (int axis = 0; axis < 3; ++axis) {
      Points::outer("battery", mesh.space(blocks.all, Domain::interior, 0, {Centring::edge, axis}),
                    BatteryField{cells, mesh.view(magnetic.electric), mesh.info().device(),
                                 mesh.shape().used(), axis, factor});
    }
  }
  split.begin(mesh);
  split.apply(mesh);
  split.end(mesh, {}, false);
}

}  // namespace tumult
