// What ideal MHD leaves out acts after the stages. Each part finds the electric field on the edges,
// summed over the step, whose curl changes the field; so the divergence stays zero.
#pragma once

#include "physics/common/fluid.hpp"
#include "physics/common/magnetic.hpp"
#include "physics/mhd/params.hpp"

namespace tumult {

// The components of Magnetic::faces in a split step. Edges are laid out as faces are.
enum SplitWork { field_before, edge_diffusivity, first_change, older_sum, cell_heat };
// The component of Magnetic::cells that follows the mean field.
inline constexpr int cell_diffusivity = 3;

// The field that the drive sets at the outer radius, times that radius.
struct OuterField {
  bool driven;
  double moment;
};

// The current on edges, as the curl of a field that value(element, face) gives.
struct Currents {
  Shape shape;
  DeviceSpan<const BlockInfo> info;
  DomainSides outside;  // the outer radius, if it is driven
  double moment;

  Currents(const Mesh& mesh, const OuterField& outer)
      : shape(mesh.shape()),
        info(mesh.info().device()),
        outside(mesh.spec(), outer.driven ? 2 : 0),
        moment(outer.moment) {}

  // In cell widths. The edge on the axis stands for the disc around it.
  TUMULT_INLINE static Real radius_of_edge(const Radial& radial, int i) {
    return static_cast<Real>(max(radial.first + i, 0.25));
  }

  // Calls use(current), with which current(edge) is that on an edge of the block.
  template <int axis, class Value, class Use>
  TUMULT_INLINE void with(int b, const Value& value, const Use& use) const {
    constexpr int next = (axis + 1) % 3, last = (axis + 2) % 3;
    const Int3 used = shape.used();
    const Real3 inverse = info[b].inverse_width;
    const Geometry geometry = info[b].geometry;
    const auto along = [&](int element, int step, const Int3& edge) {
      return inverse[step] * (value(element, edge) - value(element, edge - used * unit(step)));
    };
    if (axis != 1 || geometry.radial.power == 0)
      return use(
          [&](const Int3& edge) { return along(last, next, edge) - along(next, last, edge); });
    const int driven = outside.plane(1, shape, geometry);
    const auto given = static_cast<Real>(moment / geometry.width.x);
    use([&](const Int3& edge) {
      const auto r = static_cast<Real>(geometry.radial.first + edge.x);
      const Real inner = abs(r - 0.5_r) * value(2, edge - unit(0)),
                 outer = (r + 0.5_r) * value(2, edge);
      return inverse.x * (edge.x == driven ? 2 * (inner - given) : inner - outer) /
             radius_of_edge(geometry.radial, edge.x);
    });
  }
};

// launch(axis, edges) for the edges along each axis, whose number is known when it is compiled.
template <class Launch>
void for_edges(const Mesh& mesh, const Launch& launch) {
  for (const Partition& blocks : mesh.partitions()) {
    const auto space = [&](int axis) {
      return mesh.space(blocks.all, Domain::interior, 0, {Centring::edge, axis});
    };
    launch(std::integral_constant<int, 0>(), space(0));
    launch(std::integral_constant<int, 1>(), space(1));
    launch(std::integral_constant<int, 2>(), space(2));
  }
}

class SplitField {
 public:
  SplitField(const Magnetic& magnetic, const Fluid& fluid)
      : magnetic_(magnetic), fluid_(fluid), field_({magnetic.field}), edges_({magnetic.electric}) {}

  const Magnetic& magnetic() const { return magnetic_; }
  const Fluid& fluid() const { return fluid_; }

  // Remembers the field, whose ghosts must be filled.
  void begin(const Mesh& mesh) const;
  // Sets the field to the remembered one less the curl of Magnetic::electric, and fills its ghosts.
  void apply(Mesh& mesh) const;
  // Gives the matter the work of the electric field on the current, which the cells around an edge
  // share by their conductivity. Vacuum takes none, and its share is left in `cell_heat`. Only
  // work that is not `resistive` may cool, by at most a quarter of the electrons' pressure.
  void end(Mesh& mesh, const OuterField& outer, bool resistive) const;

 private:
  const Magnetic& magnetic_;
  const Fluid& fluid_;
  FieldList field_, edges_;
};

struct Diffusion {
  int stages;
  bool enters;         // the field of the drive can enter the domain
  bool has_matter;     // not every cell is vacuum
  double delivered;    // the energy that the drive has sent in
  double vacuum_heat;  // the Joule heat that no matter has received
};

Diffusion diffuse_field(Mesh& mesh, const SplitField& split, const Resistivity& resistivity,
                        const OuterField& outer, double least_width, double dt);

void run_biermann_battery(Mesh& mesh, const SplitField& split, double dt);

}  // namespace tumult
