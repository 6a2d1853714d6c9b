#include "physics/materials/ranges.hpp"

#include <fmt/format.h>

#include "physics/common/describe.hpp"

namespace tumult {
namespace {

constexpr int cycles_between_looks = 16;

class Ranges : public Package {
 public:
  Ranges(Registry& registry, IdSet watched)
      : Package(passive(Phase::observers)),
        fluid_(registry.require<Fluid>()),
        notices_(registry.notices),
        cycle_(registry.cycle()),
        watched_(watched) {}

  void end_set_up(Mesh& mesh) override { look(mesh); }
  void end_step(Mesh& mesh, Part /*before*/, double /*dt*/) override {
    if (static_cast<std::int64_t>(cycle_) % cycles_between_looks == 0) look(mesh);
  }
  void finish(Mesh& mesh, const std::string& /*stem*/, std::int64_t /*cycles*/) override {
    look(mesh);
  }

 private:
  void look(const Mesh& mesh) {
    for (const int id : IdSet(watched_)) {
      const std::string cell = describe_cell_out_of_range(mesh, fluid_, id);
      if (cell.empty()) continue;
      watched_ = watched_ - IdSet::only(id);
      const double densest = fluid_.materials.eos(id).densest_fitted();
      notices_.push_back(fmt::format(
          "{} has left the range of its {}, and is extrapolated, in {}",
          describe_material(fluid_, id),
          densest < infinity ? fmt::format("fit, which ends at {:.4g} g/cm^3", densest) : "table",
          cell));
    }
  }

  const Fluid& fluid_;
  std::vector<std::string>& notices_;
  const double& cycle_;
  IdSet watched_;
};

}  // namespace

void register_ranges(Reader& /*reader*/, Registry& registry) {
  const Materials& materials = registry.require<Fluid>().materials;
  const auto is_bounded = [](const Eos& eos) {
    return eos.tabulated() || eos.densest_fitted() < infinity;
  };
  IdSet watched;
  for (int id = 0; id < materials.ids(); ++id) {
    if (is_bounded(materials.eos(id)) ||
        (materials.ionized() && is_bounded(materials.plasma(id).electrons)))
      watched = watched | IdSet::only(id);
  }
  if (!watched.empty()) registry.packages.push_back(std::make_unique<Ranges>(registry, watched));
}

}  // namespace tumult
