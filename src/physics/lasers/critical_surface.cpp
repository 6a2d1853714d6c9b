#include "physics/lasers/critical_surface.hpp"

#include "mesh/remesh/indicators.hpp"

namespace tumult {
namespace {

class CriticalSurface : public Package {
 public:
  CriticalSurface(Registry& registry, const LaserParams& params, Medium& medium)
      : Package(passive(Phase::observers)),
        params_(params),
        medium_(medium),
        time_(registry.time()) {}

  void measure(Mesh& mesh, Readback& readback) override {
    const Variable electrons{medium_.find_densities(mesh)};
    const std::array gauges{Gauge{Indicator::largest, electrons},
                            Gauge{Indicator::negated_smallest, electrons}};
    measures_.take(mesh, gauges, &Partition::all, readback);
  }

  // Oblique rays turn below the critical density, so the layer reaches down to half of it. The
  // wider layer that keeps a block's level stops it from flickering.
  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    for (std::size_t beam = 0; beam < params_.beams.size(); ++beam) {
      if (time_ > params_.pulses[beam].end()) continue;
      const double critical = params_.beams[beam].critical_density;
      for (int b = 0; b < mesh.blocks(); ++b) {
        const double highest = measures_(0, b) / critical, lowest = -measures_(1, b) / critical;
        const int level = mesh.location(b).level;
        if (highest < 0.4 || lowest > 1.25 || level > params_.critical_level) continue;
        const bool finer = highest > 0.5 && lowest < 1 && level < params_.critical_level;
        votes[b] = std::max(votes[b], finer ? Vote::refine : Vote::keep);
      }
    }
  }

 private:
  const LaserParams& params_;
  Medium& medium_;
  const double& time_;
  Measures measures_;
};

}  // namespace

void refine_critical_surface(Registry& registry, const LaserParams& params, Medium& medium) {
  registry.packages.push_back(std::make_unique<CriticalSurface>(registry, params, medium));
}

}  // namespace tumult
