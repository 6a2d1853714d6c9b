#include "physics/mhd/split.hpp"

#include "exec/strip_loops.hpp"
#include "physics/common/matter_view.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

// Leaves in the cells their field, or the mean of that and what they held.
struct CentreField {
  FieldView field, cells;
  Int3 used;
  Real kept;

  TUMULT_INLINE void operator()(const Points::Range& range, int b) const {
    const FieldOnFaces faces{field(b), used};
    const BlockView own = cells(b);
    inner(range, [&](auto at) {
      const Real3 now = faces.centred(at.ijk);
      own.set_vector(at, kept > 0 ? 0.5_r * (own.vector(at) + now) : now);
    });
  }
};

struct KeepFaces {
  FieldView field, work;

  TUMULT_INLINE void operator()(const Points::Range& faces, int b) const {
    for (int axis = 0; axis < 3; ++axis) {
      const BlockView from = field(b).element(axis), to = work(b).element(axis);
      inner(faces, [&](auto at) { to(at, field_before) = from(at); });
    }
  }
};

// With the current of the cells' mean field, the work is exactly what their field's energy loses.
struct FindHeat : Currents {
  FieldView electric, cells, work;

  template <int axis>
  TUMULT_INLINE void add_edges(const Points::Range& range, int b) const {
    const Int3 used = shape.used(), next = used * unit((axis + 1) % 3),
               last = used * unit((axis + 2) % 3);
    const BlockView own = cells(b), heat = work(b), sums = electric(b).element(axis),
                    diffusivity = work(b).element(axis);
    const Radial radial = info[b].geometry.radial;
    const auto mean = [&](int element, const Int3& face) {
      return 0.5_r * (own(face, element) + own(face - used * unit(element), element));
    };
    with<axis>(b, mean, [&](const auto& current) {
      inner(range, [&](auto at) {
        const auto share = [&](const Int3& edge) {
          const Real ring =
              axis == 0 || radial.power == 0
                  ? 1
                  : radius_of_edge(radial, edge.x) / static_cast<Real>(radial.volume(at.ijk.x));
          const Real part =
              diffusivity(edge, edge_diffusivity) / max(own(at, cell_diffusivity), real_tiny);
          return part * ring * (sums(edge) * current(edge));
        };
        const Int3 cell = at.ijk;
        const Real sum = 0.25_r * ((share(cell) + share(cell + next + last)) +
                                   (share(cell + next) + share(cell + last)));
        heat(at, cell_heat) = axis == 0 ? sum : heat(at, cell_heat) + sum;
      });
    });
  }

  TUMULT_INLINE void operator()(const Points::Range& range, int b) const {
    add_edges<0>(range, b);
    add_edges<1>(range, b);
    add_edges<2>(range, b);
  }
};

struct GiveHeat {
  MatterView matter;
  FieldView work;
  double vacuum_density;
  bool resistive;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Lanes least =
        resistive ? 0 : -0.25 * read(matter.electrons(at.b), at, Electrons::pressure);
    const Lanes heat = read(work(at.b), at, cell_heat);
    const Mask vacuum = matter.density(at) < vacuum_density;
    matter.add_heat(at, select(vacuum, 0, max(heat, least)));
    write(work(at.b), at, cell_heat, select(vacuum, heat, 0));
  }
};

void centre_field(const Mesh& mesh, const Magnetic& magnetic, Real kept) {
  const CentreField kernel{mesh.view(magnetic.field), mesh.view(magnetic.cells),
                           mesh.shape().used(), kept};
  for (const Partition& blocks : mesh.partitions())
    Points::outer("centre field", mesh.space(blocks.all, Domain::interior, 1), kernel);
}

}  // namespace

void SplitField::begin(const Mesh& mesh) const {
  centre_field(mesh, magnetic_, 0);
  const KeepFaces kernel{mesh.view(magnetic_.field), mesh.view(magnetic_.faces)};
  for (const Partition& blocks : mesh.partitions())
    Points::outer("keep field", mesh.space(blocks.all, Domain::interior, 0, {Centring::node, 0}),
                  kernel);
}

void SplitField::apply(Mesh& mesh) const {
  mesh.correct_fluxes(edges_);
  subtract_curl(mesh, magnetic_, magnetic_.faces, field_before);
  mesh.fill_ghosts(field_, mesh.current());
}

void SplitField::end(Mesh& mesh, const OuterField& outer, bool resistive) const {
  centre_field(mesh, magnetic_, 1);
  const FindHeat find{{mesh, outer},
                      mesh.view(magnetic_.electric),
                      mesh.view(magnetic_.cells),
                      mesh.view(magnetic_.faces)};
  const GiveHeat give{{mesh, fluid_}, find.work, magnetic_.vacuum_density, resistive};
  for (const Partition& blocks : mesh.partitions()) {
    Points::outer("find Joule heat", mesh.space(blocks.all), find);
    for_strips("give Joule heat", mesh.space(blocks.all), give);
  }
  mesh.touch();
}

}  // namespace tumult
