// A package with fluxes of its own. A dye, which starts as 1 + sin(2 pi x), spreads by diffusion.
// The package stores the fluxes; the driver corrects them between levels and applies them.
#include <numbers>

#include "deck/reader.hpp"
#include "exec/loops.hpp"
#include "mesh/block_data.hpp"
#include "programs/command_line.hpp"

namespace {

using namespace tumult;

struct Keys {
  double diffusivity;
};

const Schema<Keys> schema{"dye",
                          OnResume::may_change,
                          {{"diffusivity",
                            &Keys::diffusivity,
                            {.range = positive, .unit = "cm^2/s", .help = "Of the dye."}}}};

// Faces and cells have arrays of different shapes.
using Faces = Loop<mixed_centring>;

struct FicksLaw {
  FieldView dye, fluxes;
  DeviceSpan<const BlockInfo> info;
  int axis;
  Real diffusivity;

  TUMULT_INLINE void operator()(const Faces::Range& faces, int b) const {
    const BlockView above = dye(b), below = above.moved(-1 * unit(axis)),
                    flux = fluxes(b).element(axis);
    const Real conductance = diffusivity * info[b].inverse_width[axis];
    inner(faces, [&](auto at) { flux(at) = conductance * (below(at) - above(at)); });
  }
};

class Dye : public Package {
 public:
  Dye(Field dye, Field fluxes, double diffusivity)
      : dye_(dye), fluxes_(fluxes), diffusivity_(diffusivity) {}

  void initialise(Mesh& mesh) override {
    const Box cells = mesh.shape().interior();
    std::vector<Real> values;
    const std::vector<int>& blocks = mesh.neighbourhood().order();
    for (const int b : blocks) {
      for_each_point(cells, [&](const Int3& cell) {
        const double x = mesh.info()[b].geometry.centre(cell).x;
        values.push_back(static_cast<Real>(1 + std::sin(2 * std::numbers::pi * x)));
      });
    }
    upload(mesh, {dye_}, blocks, cells, values);
  }

  // The finest level that the deck allows sets the step.
  void state_changed(Mesh& mesh, bool /*edited*/) override {
    const Position width = mesh.spec().geometry({mesh.spec().top_level, {}}).width;
    double rate = 0;
    for (int axis = 0; axis < mesh.shape().dimensions; ++axis)
      rate += 2 * diffusivity_ / (width[axis] * width[axis]);
    longest_step_ = 0.8 / rate;
  }

  double time_step() const override { return longest_step_; }

  void store_fluxes(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    for (int axis = 0; axis < mesh.shape().dimensions; ++axis) {
      Faces::outer("dye fluxes",
                   mesh.space(blocks.all, Domain::interior, 0, {Centring::face, axis}),
                   FicksLaw{mesh.view(dye_, stage.in), mesh.view(fluxes_), mesh.info().device(),
                            axis, static_cast<Real>(diffusivity_)});
    }
  }

 private:
  Field dye_, fluxes_;
  double diffusivity_, longest_step_ = infinity;
};

void register_dye(Reader& reader, Registry& registry) {
  const Field dye = registry.fields.add(
      {.name = "dye",
       .flags = flag::independent | flag::conserved | flag::fill_ghost | flag::with_fluxes,
       .unit = "1"});
  registry.packages.push_back(
      std::make_unique<Dye>(dye, registry.fields.flux_of(dye), reader.read(schema).diffusivity));
}

}  // namespace

int main(int argc, char** argv) { return run_command_line(argc, argv, {register_dye}); }
