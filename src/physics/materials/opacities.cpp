#include "physics/materials/opacities.hpp"

#include <algorithm>

#include "exec/loops.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {
namespace {

// The sum over materials of volume fraction times Rosseland coefficient.
struct MixOpacities {
  FluidView state;
  FieldView fractions, closed, result;
  DeviceSpan<const Opacity> opacities;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      for (int g = 0; g < result.components; ++g) {
        double sum = 0;
        for (const int id : state.ids[b]) {
          const double fraction = fractions(b, id)(at);
          if (fraction > 0)
            sum +=
                fraction * opacities[id].coefficient(state.mass(b, id)(at) / fraction,
                                                     closed(b)(at, ClosedFields::temperature), g);
        }
        result(b)(at, g) = static_cast<Real>(sum);
      }
    });
  }
};

}  // namespace

void add_opacity_fields(Registry& registry, const Opacities& opacities) {
  const auto absorbs = [](const Owned<Opacity>& opacity) { return opacity.model.kappa0 != 0; };
  if (std::ranges::none_of(opacities.absorption, absorbs) &&
      std::ranges::none_of(opacities.scattering, absorbs))
    return;
  Fluid& fluid = registry.require<Fluid>();
  fluid.use_general_scheme(registry.fields);
  registry.numbers["materials/group_bounds"] = opacities.group_bounds;
  for (const auto& [name, models] :
       {std::pair{"c.c.rad.aa", &opacities.absorption}, {"c.c.rad.ss", &opacities.scattering}}) {
    const auto derive = [&fluid, device = std::make_shared<OnDevice<Opacity>>(*models)](
                            const Mesh& mesh, Field field) {
      const MixOpacities kernel{fluid.view(mesh, mesh.current()), mesh.view(fluid.closed.fraction),
                                mesh.view(fluid.closed.state), mesh.view(field), device->span()};
      for (const Partition& blocks : mesh.partitions())
        Loop<no_ghost>::outer("mix opacities", mesh.space(blocks.all, Domain::entire), kernel);
    };
    registry.fields.add({.name = name,
                         .components = static_cast<int>(opacities.group_bounds.size()) - 1,
                         .unit = "1/cm",
                         .derive = derive});
  }
}

}  // namespace tumult
