#include "physics/scalars/scalars.hpp"

#include "exec/loops.hpp"
#include "mesh/block_data.hpp"
#include "package/names.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {
namespace {

struct ScalarKeys {
  std::optional<std::string> label;
  std::optional<int> matid;
};

const Schema<ScalarKeys> schema{
    "scalarsN",
    OnResume::fixed,
    {{"label",
      &ScalarKeys::label,
      {.help = "The field's name; by default, the block's. Materials may share one."}},
     {"matid",
      &ScalarKeys::matid,
      {.range = at_least(0),
       .help = "The material of which it is a mass fraction. Without one, it is a density."}}}};

const Schema<Switch> switch_schema{
    "physics",
    OnResume::fixed,
    {{"scalars", &Switch::on, {.preset = "false", .help = "Use `<scalarsN>`."}}}};

struct MassFraction {
  FluidView state;
  FieldView amount, result;
  IdSet carrier;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    auto density = scratch<Real>(cells);
    sum_masses(cells, state(b).only(carrier), density);
    const BlockView in = amount(b), out = result(b);
    inner(cells, [&](auto at) { out(at) = density(at) > 0 ? in(at) / density(at) : 0; });
  }
};

void add_mass_fraction(Fields& fields, const Fluid& fluid, const std::string& name,
                       const StateVariable& scalar) {
  const auto derive = [&fluid, scalar](const Mesh& mesh, Field field) {
    const MassFraction kernel{fluid.view(mesh, mesh.current()), mesh.view(scalar.field),
                              mesh.view(field), scalar.carrier};
    for (const Partition& blocks : mesh.partitions())
      Loop<no_ghost>::outer("mass fraction",
                            mesh.space(blocks.all, Domain::entire).with_scratch({1}), kernel);
  };
  fields.add({.name = "prim." + name, .unit = "1", .derive = derive});
}

}  // namespace

void register_scalars(Reader& reader, Registry& registry) {
  if (!reader.read(switch_schema).on) return;
  Fluid& fluid = registry.require<Fluid>();
  for (const auto& [number, block] : reader.numbered_blocks("scalars")) {
    const ScalarKeys keys = reader.read(schema, block);
    const std::string label = keys.label.value_or(block),
                      suffix = keys.matid ? '_' + std::to_string(*keys.matid) : "";
    if (reader.is_new(block)) reader.error(block, "", "a resumed run cannot gain a scalar");
    if (keys.matid >= std::ssize(fluid.materials))
      reader.error(block, "matid", "there is no such material");
    if (!is_free_name(label + suffix, registry))
      reader.error(block, "label", std::string("must be new, and ") + name_rule);
    if (reader.has_errors_in(block)) continue;
    const Field field = fluid.add_rider(registry.fields, label, suffix,
                                        keys.matid ? fluid.materials[*keys.matid].ids() : IdSet{});
    if (keys.matid)
      add_mass_fraction(registry.fields, fluid, label + suffix, fluid.state.variables().back());
    registry.columns.push_back({"scalar_" + registry.fields[field].name, "scalars", true,
                                [field](Mesh& mesh) { return integrate(mesh, {field}); },
                                HistoryColumn::total});
  }
}

}  // namespace tumult
