// The field in cells, in the deck's units, for output and refinement.
#include "exec/loops.hpp"
#include "physics/mhd/kernels.hpp"

namespace tumult {
namespace {

enum class Quantity { field, energy, divergence };

struct Derive {
  Quantity quantity;
  FieldView field, result;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  Real scale;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const FieldOnFaces faces{field(b), used};
    const BlockView own = result(b);
    const BlockInfo block = info[b];
    if (quantity == Quantity::field)
      inner(cells, [&](auto at) { own.set_vector(at, scale * faces.centred(at.ijk)); });
    if (quantity == Quantity::energy)
      inner(cells, [&](auto at) { own(at) = faces.energy(at.ijk); });
    if (quantity == Quantity::divergence)
      inner(cells, [&](auto at) { own(at) = scale * faces.divergence(at.ijk, block); });
  }
};

}  // namespace

void add_magnetic_outputs(Fields& fields, const Magnetic& magnetic) {
  const std::string unit = magnetic.is_in_gauss() ? "gauss" : "sqrt(erg/cm**3)";
  const auto add = [&](const std::string& name, Quantity quantity, const std::string& own_unit) {
    const bool vector = quantity == Quantity::field;
    const auto derive = [&magnetic, quantity](const Mesh& mesh, Field result) {
      const auto scale = static_cast<Real>(magnetic.unit);
      const Derive kernel{quantity,
                          mesh.view(magnetic.field),
                          mesh.view(result),
                          mesh.info().device(),
                          mesh.shape().used(),
                          scale};
      for (const Partition& blocks : mesh.partitions())
        Loop<no_ghost>::outer("derive field", mesh.space(blocks.all, Domain::entire), kernel);
    };
    fields.add({.name = "c.c.bulk." + name,
                .components = vector ? 3 : 1,
                .flags = vector ? flag::vector : flag::derived,
                .unit = own_unit,
                .derive = derive});
  };
  for (const char* name : {"magnetic_field", "bfield", "bcc"}) add(name, Quantity::field, unit);
  add("magnetic_energy", Quantity::energy, "erg/cm**3");
  for (const char* name : {"div_magnetic_field", "divb"})
    add(name, Quantity::divergence, unit + "/cm");
}

}  // namespace tumult
