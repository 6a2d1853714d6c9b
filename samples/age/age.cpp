// A package with an advected field. `age` is the density times the time that the matter has spent
// on the mesh.
#include "exec/loops.hpp"
#include "physics/common/fluid.hpp"
#include "programs/command_line.hpp"

namespace {

using namespace tumult;

struct GrowOlder {
  FluidView in;
  FieldView out;
  Real dt;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    auto density = scratch<Real>(cells);
    sum_masses(cells, in(b), density);
    const BlockView age = out(b);
    inner(cells, [&](auto at) { age(at) += dt * density(at); });
  }
};

class Age : public Package {
 public:
  // It changes uniform blocks too, but neither the fluid's own variables nor its closure matter to
  // it.
  Age(const Fluid& fluid, Field age)
      : Package({.allows_sleep = false, .adds_to_stages = false, .reads_closure = false}),
        fluid_(fluid),
        age_(age) {}

  // Hydrodynamics, in an earlier phase, has already carried the field into the stage's output.
  void update(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    Loop<no_ghost>::outer(
        "grow older", mesh.space(blocks.awake).with_scratch({1}),
        GrowOlder{fluid_.view(mesh, stage.in), mesh.view(age_, stage.out), stage.dt});
  }

 private:
  const Fluid& fluid_;
  Field age_;
};

void register_age(Reader& /*reader*/, Registry& registry) {
  Fluid& fluid = registry.require<Fluid>();
  const Field age = add_advected_field(registry.fields, "age", "g*s/cm**3");
  const auto of_new_matter = [](const PureMatter& /*matter*/, int /*component*/) { return 0.0; };
  fluid.state.declare({age, Role::passive, IdSet::first(fluid.materials.ids())}, of_new_matter);
  registry.packages.push_back(std::make_unique<Age>(fluid, age));
}

}  // namespace

int main(int argc, char** argv) { return run_command_line(argc, argv, {register_age}); }
