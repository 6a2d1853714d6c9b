#include "physics/materials/refinement.hpp"

#include "mesh/remesh/indicators.hpp"
#include "physics/materials/derived.hpp"

namespace tumult {
namespace {

// Only blocks of several materials are measured, since one material alone fills its block.
class MaterialRefinement : public Package {
 public:
  MaterialRefinement(Registry& registry, const std::vector<WantedLevels>& levels)
      : Package(passive(Phase::observers)), fluid_(registry.require<Fluid>()) {
    fraction_ = registry.fields.add({.name = "materials.mixed_fraction",
                                     .flags = flag::on_demand | flag::sparse,
                                     .held_by = {IdSet::first(fluid_.materials.ids()), 2}});
    for (int id = 0; id < std::ssize(levels); ++id) {
      for (const auto& [indicator, level] : {std::pair{Indicator::difference, levels[id].interface},
                                             {Indicator::largest, levels[id].inside}}) {
        if (level == 0) continue;
        gauges_.push_back({indicator, {fraction_, id}});
        levels_.push_back(level);
        ids_ = ids_ | IdSet::only(id);
      }
    }
  }

  void measure(Mesh& mesh, Readback& readback) override {
    mesh.activate(fraction_);
    const backend::Lane lane(1);
    derive_mixed_fractions(mesh, fluid_, fraction_, ids_);
    measures_.take(mesh, gauges_, &Partition::several, readback);
  }

  // The gap between the two thresholds keeps blocks from flickering.
  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    for (int n = 0; n < std::ssize(gauges_); ++n) {
      const bool inside = gauges_[n].indicator == Indicator::largest;
      for (int b = 0; b < mesh.blocks(); ++b) {
        const IdSet ids = mesh.ids(b);
        if (!ids.has(gauges_[n].variable.id)) continue;
        const double measure = ids.size() > 1 ? measures_(n, b) : inside ? 1 : 0;
        const int level = mesh.location(b).level;
        if (measure < 0.001 || level > levels_[n]) continue;
        votes[b] =
            std::max(votes[b], measure > 0.01 && level < levels_[n] ? Vote::refine : Vote::keep);
      }
    }
  }

 private:
  const Fluid& fluid_;
  Field fraction_;
  std::vector<Gauge> gauges_;
  std::vector<int> levels_;  // that each asks for
  IdSet ids_;
  Measures measures_;
};

}  // namespace

void add_material_refinement(Registry& registry, const std::vector<WantedLevels>& levels) {
  const auto asks = [](const WantedLevels& own) { return own.interface != 0 || own.inside != 0; };
  if (registry.mesh_spec.refinement == Refinement::adaptive && std::ranges::any_of(levels, asks))
    registry.packages.push_back(std::make_unique<MaterialRefinement>(registry, levels));
}

}  // namespace tumult
