// The Biermann battery. Less a gradient, the electric field of the electrons' pressure is
// -(k / e) T grad s, with s = ln n - 3/2 ln T. With the logarithmic mean of T on each edge, its
// circulation vanishes wherever T is a power of n, however steep they are: at a contact, in a front
// that conducts, and in a shock. So nothing is masked; the rim of a mask would be a far greater
// source.
#include "base/constants.hpp"
#include "exec/strip_loops.hpp"
#include "physics/common/matter_view.hpp"
#include "physics/mhd/split.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

// The components of Magnetic::cells. The work is shared by the electrons' pressure, which stands in
// for a conductivity.
enum Work { log_temperature, entropy };

struct ReadElectrons {
  MatterView matter;
  FieldView cells;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes t = max(matter.temperature(at), 1e-30);
    Lanes number = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const Ionisation& material = matter.ionisations[part.id];
      number +=
          part.of(part.rho * max(material.at(part.rho, t).value, 1e-3) / material.atomic_mass);
    });
    write(cells(at.b), at, log_temperature, portable::log(t));
    write(cells(at.b), at, entropy, portable::log(max(number, 1e-200) / (t * sqrt(t))));
    write(cells(at.b), at, cell_diffusivity, 1 / max(number * t, 1e-30));
  }
};

struct BatteryField {
  FieldView cells, electric, work;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  int axis;
  Real factor;

  TUMULT_INLINE void operator()(const Points::Range& edges, int b) const {
    const BlockView own = cells(b), result = electric(b).element(axis),
                    shares = work(b).element(axis);
    const Int3 along = used * unit(axis), next = used * unit((axis + 1) % 3),
               last = used * unit((axis + 2) % 3);
    const Real scale = factor * info[b].inverse_width[axis];
    const auto mean = [&](const Int3& p, int c) {
      return 0.25_r *
             ((own(p, c) + own(p - next - last, c)) + (own(p - next, c) + own(p - last, c)));
    };
    inner(edges, [&](auto at) {
      const Int3 p = at.ijk;
      const Real low = mean(p - along, log_temperature), high = mean(p + along, log_temperature),
                 middle = 0.5_r * mean(p, log_temperature) + 0.25_r * (low + high),
                 x = 0.0625_r * (high - low) * (high - low);
      // The logarithmic mean of the temperatures at the edge's ends.
      const Real t = static_cast<Real>(portable::exp(middle)) *
                     (1 + x / 6 * (1 + x / 20 * (1 + x / 42 * (1 + x / 72)))),
                 rise = 0.5_r * (mean(p + along, entropy) - mean(p - along, entropy));
      result(at) = scale * t * rise;
      const auto share = [&](const Int3& cell) { return 1 / own(cell, cell_diffusivity); };
      shares(at, edge_diffusivity) =
          4 / ((share(p) + share(p - next - last)) + (share(p - next) + share(p - last)));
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
    for_strips("read electrons", mesh.space(blocks.all, Domain::interior, 1),
               ReadElectrons{matter, cells});
    for (int axis = 0; axis < 3; ++axis) {
      Points::outer("battery", mesh.space(blocks.all, Domain::interior, 0, {Centring::edge, axis}),
                    BatteryField{cells, mesh.view(magnetic.electric), mesh.view(magnetic.faces),
                                 mesh.info().device(), mesh.shape().used(), axis, factor});
    }
  }
  split.begin(mesh);
  split.apply(mesh);
  split.end(mesh, {}, false);
}

}  // namespace tumult
