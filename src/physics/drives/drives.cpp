#include "physics/drives/drives.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "mesh/block_data.hpp"
#include "physics/drives/params.hpp"
#include "physics/drives/surface.hpp"
#include "physics/drives/thin_layers.hpp"

namespace tumult {
namespace {

// The integral of a history, which is linear between its rows and constant beyond them.
class Travel {
 public:
  explicit Travel(const Columns& velocities) : velocities_(velocities), at_rows_{0} {
    const std::vector<double>& times = velocities.values[0];
    for (std::size_t row = 1; row < times.size(); ++row)
      at_rows_.push_back(from_row(row - 1, times[row]));
  }

  double until(double time) const {
    const std::vector<double>& times = velocities_.values[0];
    const auto later = std::ranges::upper_bound(times, time) - times.begin();
    return from_row(max<std::ptrdiff_t>(later - 1, 0), time);
  }

 private:
  double from_row(std::size_t row, double time) const {
    return at_rows_[row] + 0.5 * (velocities_.values[1][row] + velocities_.at(1, time)) *
                               (time - velocities_.values[0][row]);
  }

  const Columns& velocities_;
  std::vector<double> at_rows_;
};

class Drive : public Package {
 public:
  Drive(Registry& registry, DriveParams params, Field depth, Field vacated, bool is_first)
      : Package({.phase = Phase::boundaries, .adds_to_stages = false, .reads_closure = false}),
        fluid_(registry.require<Fluid>()),
        params_(std::move(params)),
        travel_(params_.history),
        thin_layers_(registry, params_),
        depth_(depth),
        vacated_(vacated),
        is_first_(is_first),
        clock_(registry.time()),
        cycle_(registry.cycle()),
        start_time_(registry.ledger[params_.block + "/start_time"]),
        density_(registry.ledger[params_.block + "/density"]),
        travelled_(registry.ledger[params_.block + "/travelled"]),
        offset_(registry.ledger[params_.block + "/offset"]),
        registry_(registry) {
    // If a resumed run has another history of velocities, the piston goes on from where it is.
    if (cycle_ > 0) offset_ += travelled_ - travel_until(clock_);
  }

  void initialise(Mesh& mesh) override {
    start_time_ = clock_;
    if (!params_.is_piston) mark_depth(mesh, fluid_, surface_at(clock_));
  }

  void mesh_changed(Mesh& mesh, const MeshChange& /*change*/) override {
    const int axis = params_.side / 2, level = mesh.neighbourhood().finest_level();
    width_ = mesh.spec().geometry({level, {}}).width[axis];
    mesh_ = &mesh;
    blocks_across_ = std::ldexp(mesh.spec().root_blocks()[axis], level);
  }

  void state_changed(Mesh& mesh, bool edited) override {
    if (!edited) mark_vacated(mesh, fluid_, surface_at(clock_), vacated_, !is_first_);
  }

  void end_set_up(Mesh& mesh) override {
    thin_layers_.begin(mesh);
    if (params_.is_piston) return;
    density_ = least_surface_density(mesh, fluid_, surface_at(clock_));
    if (density_ == 0)
      throw InputError(
          fmt::format("<{}>: the pressure would act on void. Set `position` to the surface of the "
                      "matter, which must span the side",
                      params_.block));
  }

  // The flow limits the step only once it has felt the drive. So where the drive starts or changes
  // fast, the step is that of the fastest shock that it could launch. Steps also end at the corners
  // of a pulse, so that even a short one has its impulse.
  double time_step() const override {
    const double peak = params_.history.peaks[1];
    const double speed = 2 * (params_.is_piston ? peak : std::sqrt(peak / density_));
    const double safe = fluid_.flow.cfl * width_ / speed;
    const auto until_change = [&](double part) {
      return params_.history.next_change(clock_, part) - clock_;
    };
    return min(cycle_ < 10 ? safe : max(safe, until_change(0.02)),
               max(1e-3 * safe, until_change(0.25)));
  }

  // A stage overwrites these ghosts with the other cells behind the surface.
  void fill(const BoundaryWork& work) const {
    if (mesh_ != nullptr && !work.pack.in_stage &&
        std::ranges::count(work.fields.host(), depth_) > 0)
      extend_depth(*mesh_, work, fluid_, surface_at(clock_));
  }

  void store_fluxes(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    mirror_matter(mesh, blocks.all, stage.in, fluid_, surface_at(stage.time));
  }

  void end_step(Mesh& mesh, Part /*before*/, double /*dt*/) override {
    travelled_ = travel_until(clock_);
    const DrivenSurface surface = surface_at(clock_);
    mark_vacated(mesh, fluid_, surface, vacated_, !is_first_);
    if (std::fmod(cycle_, 8) == 0) thin_layers_.check(mesh, surface);
    if (params_.is_piston && std::abs(params_.far - surface.position) < 2 * width_)
      registry_.tell_once(
          params_.block + "/told/across",
          fmt::format("the piston of <{}> has reached the far side", params_.block));
    if (std::fmod(cycle_, 16) == 0 && cells_beyond_side(mesh, fluid_, surface) > 3)
      registry_.tell_once(
          params_.block + "/told/left",
          fmt::format("the surface that <{}> drives has left the mesh, so matter is lost and the "
                      "drive acts on the side. Extend the mesh, and set the drive's `position`",
                      params_.block));
  }

 private:
  double travel_until(double time) const {
    return params_.is_piston ? travel_.until(time) - travel_.until(start_time_) + offset_ : 0;
  }

  DrivenSurface surface_at(double time) const {
    const double moved = travel_until(time);
    return {params_.side, depth_, params_.start + (params_.side % 2 == 0 ? moved : -moved),
            params_.history.at(1, time), cycle_ <= blocks_across_};
  }

  const Fluid& fluid_;
  const DriveParams params_;
  Travel travel_;
  ThinLayerWatch thin_layers_;
  Field depth_, vacated_;
  bool is_first_;  // of the drives
  const double &clock_, &cycle_;
  double &start_time_, &density_, &travelled_, &offset_;
  Registry& registry_;
  const Mesh* mesh_ = nullptr;
  double blocks_across_ = 0;  // at most; the image of the matter crosses one in each stage
  double width_ = 0;          // of the finest cells
};

// Matter that enters through another side counts as lying deep below the surface.
Field add_depth(Registry& registry, const DriveParams& params) {
  Fluid& fluid = registry.require<Fluid>();
  const Field field = add_advected_field(
      registry.fields, "drive.depth_" + params.block.substr(params.block.find('/') + 1), "g/cm**2");
  const double length = (registry.mesh_spec.high - registry.mesh_spec.low)[params.side / 2];
  const IdSet matter = IdSet::first(fluid.materials.ids()) - fluid.materials.models().void_ids;
  fluid.state.declare({field, Role::passive, matter}, [length](const PureMatter& entering, int) {
    return entering.state.density * length;
  });
  return field;
}

}  // namespace

void register_drives(Reader& reader, Registry& registry) {
  MeshSpec& mesh = registry.mesh_spec;
  std::optional<Field> vacated;
  std::array<const Drive*, 6> sides{};
  for (int side = 0; side < 2 * mesh.shape.dimensions; ++side) {
    const std::optional<DriveParams> params = read_drive(reader, mesh, side);
    if (!params) continue;
    const bool is_first = !vacated;
    if (!vacated) vacated = registry.fields.add({.name = vacated_field, .unit = "1"});
    // The first stage copies the surface's materials to all the blocks behind it.
    if (reader.has_key(params->block, "position")) mesh.sparse = false;
    const Field depth = params->is_piston ? Field{} : add_depth(registry, *params);
    auto drive = std::make_unique<Drive>(registry, *params, depth, *vacated, is_first);
    sides[side] = drive.get();
    registry.packages.push_back(std::move(drive));
  }
  for (const char* name : {"pressure", "piston"})
    registry.hooks.boundaries[name] = [sides](const BoundaryWork& work) {
      sides[work.side]->fill(work);
    };
}

}  // namespace tumult
