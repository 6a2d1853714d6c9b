#include "mesh/update.hpp"

#include "exec/loops.hpp"

namespace tumult {

using Mixed = Loop<mixed_centring>;

void apply_fluxes(const Mesh& mesh, const Partition& partition, const Stage& stage, Field field) {
  const Pack pack = mesh.pack();
  const FieldView fluxes = mesh.view(mesh.fields().flux_of(field));
  const DeviceSpan<const BlockInfo> info = mesh.info().device();
  const Int3 used = mesh.shape().used();
  Mixed::outer(
      "apply fluxes", mesh.space(partition.awake), TUMULT_LAMBDA(const Mixed::Range& cells, int b) {
        const Geometry geometry = info[b].geometry;
        for (const int id : pack.ids_of(fluxes, b)) {
          const BlockView start = pack.view(field, stage.start)(b, id),
                          in = pack.view(field, stage.in)(b, id),
                          out = pack.view(field, stage.out)(b, id), flux = fluxes(b, id);
          for (int c = 0; c < fluxes.components; ++c) {
            inner(cells, [&](auto at) {
              const auto inflow = [&](int axis) {
                const Int3 next = at.ijk + used * unit(axis);
                return geometry.area(axis, at.ijk) * flux.element(axis)(at, c) -
                       geometry.area(axis, next) * flux.element(axis)(next, c);
              };
              const auto rate = static_cast<Real>(((inflow(0) + inflow(1)) + inflow(2)) /
                                                  geometry.volume(at.ijk));
              out(at, c) = advanced(stage.in_weight, start(at, c), in(at, c), stage.dt * rate);
            });
          }
        }
      });
}

void copy_field(const Mesh& mesh, const BlockList& blocks, Field field, Part from, Part to) {
  const Pack pack = mesh.pack();
  const FieldView source = mesh.view(field, from), target = mesh.view(field, to);
  for (int element = 0; element < element_count(source.centring); ++element) {
    const IndexSpace space = mesh.space(blocks, Domain::interior, 0, {source.centring, element});
    Loop<>::outer(
        "copy field", space, TUMULT_LAMBDA(const Loop<>::Range& points, int b) {
          for (const int id : pack.ids_of(source, b)) {
            const BlockView in = source(b, id).element(element),
                            out = target(b, id).element(element);
            for (int c = 0; c < source.components; ++c)
              inner(points, [&](auto at) { out(at, c) = in(at, c); });
          }
        });
  }
}

}  // namespace tumult
