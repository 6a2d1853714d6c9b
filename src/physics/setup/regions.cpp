#include "physics/setup/regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/errors.hpp"
#include "physics/setup/masks.hpp"
#include "physics/setup/profile.hpp"
#include "physics/setup/region_state.hpp"
#include "physics/setup/user_boundary.hpp"

namespace tumult {
namespace {

const Schema<Subdivision> subdivision_schema{
    "regions",
    OnResume::fixed,
    {{"nlev_max",
      &Subdivision::most,
      {.preset = "0",
       .range = {0, 16},
       .help = "How often a cell that a surface cuts may be halved; in 3D, at most 8. The block "
               "also takes a region's state keys and class, as defaults for all."}},
     {"nlev_min",
      &Subdivision::least,
      {.preset = "0",
       .range = {0, 16},
       .help = "How often it is halved in any case; at most 18 over the dimensions."}}}};

struct ClassKeys {
  std::optional<std::string> name, file;
  std::optional<bool> prefer_python_init;
};

const Schema<ClassKeys> class_schema{
    "regionN",
    OnResume::fixed,
    {{"name",
      &ClassKeys::name,
      {.help = "The region's Python class, whose attributes are the keys of `<NAME/params>`; "
               "without `file`, a label."}},
     {"file",
      &ClassKeys::file,
      {.help = "The script or module that defines the region's class. A Python deck sets this "
               "itself."}},
     {"prefer_python_init",
      &ClassKeys::prefer_python_init,
      {.help = "The class's methods win over constants (false)."}}}};

struct Region {
  Mask mask;
  std::optional<UserClass> script;
  RegionState state;
};

// A resumed run needs it only where a boundary holds it.
bool needs_initial_state(const Reader& reader, const MeshSpec& mesh) {
  return !reader.resumed() || std::ranges::any_of(mesh.boundaries, holds_initial_state);
}

std::optional<UserClass> load_class(Reader& reader, const Registry& registry,
                                    const std::string& block) {
  const ClassKeys keys = reader.read(class_schema, block);
  if (!keys.file) return std::nullopt;
  try {
    if (!keys.name) throw InputError("needs the name of a class");
    const ClassRequest request = request_class(reader, *keys.file, *keys.name);
    if (!needs_initial_state(reader, registry.mesh_spec)) return std::nullopt;
    if (!registry.load_class) throw InputError("a Python class needs the tumult command");
    return registry.load_class(request);
  } catch (const InputError& error) {
    reader.error(block, "file", error.what());
    return std::nullopt;
  }
}

void ignore_mix_keys(Reader& reader, const std::string& block) {
  reader.ignore(block,
                {"c_c_bulk_reynolds_stress", "c_c_bulk_bhr_ST", "c_c_bulk_bhr_SD", "c_c_bulk_bhr_a",
                 "c_c_bulk_bhr_b"},
                "physics/mix is off");
}

Region read_region(Reader& reader, Registry& registry, const std::string& block,
                   const std::optional<UserClass>& usual) {
  const std::optional<UserClass> own = load_class(reader, registry, block);
  const std::optional<UserClass>& script = own ? own : usual;
  Methods methods{
      .come_first =
          reader.read(class_schema, block)
              .prefer_python_init.value_or(
                  reader.read(class_schema, defaults_block).prefer_python_init.value_or(false)),
      .unknown = !needs_initial_state(reader, registry.mesh_spec)};
  for (const std::optional<UserClass>& source :
       {read_profile(reader, block, !methods.unknown), own, usual}) {
    if (source) methods.classes.push_back(*source);
  }
  const Mask mask = read_mask(reader, block);
  if (!mask.inside && !methods.unknown && !reader.has_errors_in(block) &&
      !(script && script->has("mask")))
    reader.error(block, "mask_type", "needs a Python class with a method mask(self, pos)");
  reader.ignore(block, {"vz", "label"}, "it has no meaning here");
  ignore_mix_keys(reader, block);
  return {mask, script, RegionState(reader, block, registry.require<Fluid>(), methods)};
}

// From the highest region down, each is asked about the points that none has taken.
std::vector<int> find_regions(const std::vector<Region>& regions,
                              std::span<const Position> points) {
  std::vector<int> found(points.size(), -1);
  for (int n = static_cast<int>(regions.size()) - 1; n >= 0; --n) {
    const Region& region = regions[n];
    std::vector<Position> open;
    for (std::size_t i = 0; i < points.size() && !region.mask.inside; ++i) {
      if (found[i] < 0) open.push_back(points[i]);
    }
    const std::vector<double> answers = open.empty() || !region.script
                                            ? std::vector<double>()
                                            : region.script->call("mask", open, 1);
    auto answer = answers.begin();
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (found[i] < 0 && (region.mask.inside ? region.mask.inside(points[i]) : *answer++ != 0) !=
                              region.mask.invert)
        found[i] = n;
    }
  }
  return found;
}

// Tells of the regions that were given no cell.
class Census : public Package {
 public:
  Census(std::vector<std::string> blocks, std::vector<std::string>& notices)
      : Package(passive(Phase::observers)),
        blocks_(std::move(blocks)),
        used_(blocks_.size()),
        notices_(notices) {}

  void count(std::size_t region) { used_[region] = 1; }

  void end_set_up(Mesh& /*mesh*/) override {
    std::vector<std::int64_t> used(used_.begin(), used_.end());
    ranks::combine(used, ranks::Combine::max);
    for (std::size_t n = 0; n < used.size(); ++n) {
      if (used[n] == 0)
        notices_.push_back(
            fmt::format("<{}> holds no cell: it is off the mesh, hidden by later regions, or "
                        "thinner than a cell",
                        blocks_[n]));
    }
  }

 private:
  std::vector<std::string> blocks_;
  std::vector<std::atomic<std::int64_t>> used_;  // blocks are filled on any thread
  std::vector<std::string>& notices_;
};

Subdivision read_subdivision(Reader& reader, int dimensions) {
  const Subdivision depth = reader.read(subdivision_schema);
  if (depth.least > depth.most || dimensions * depth.least > 18)
    reader.error(defaults_block, "nlev_min",
                 fmt::format("is at most nlev_max, and at most {} here", 18 / dimensions));
  if (dimensions == 3 && depth.most > 8)
    reader.error(defaults_block, "nlev_max", "is at most 8 in 3D");
  return depth;
}

}  // namespace

Problem read_regions(Reader& reader, Registry& registry) {
  const Subdivision depth = read_subdivision(reader, registry.mesh_spec.shape.dimensions);
  read_python_path(reader);
  ignore_mix_keys(reader, defaults_block);
  RegionState::accept_defaults(reader, registry.require<Fluid>());
  const std::optional<UserClass> usual = load_class(reader, registry, defaults_block);
  std::vector<Region> regions;
  std::vector<std::string> blocks;
  for (const auto& [number, block] : reader.numbered_blocks("region")) {
    if (reader.is_new(block)) reader.error(block, "", "a resumed run cannot gain a region");
    regions.push_back(read_region(reader, registry, block, usual));
    blocks.push_back(block);
  }
  if (regions.empty()) reader.error("region0", "", "region_pgen needs at least one region");
  registry.on_build([&reader, regions] {
    for (const Region& region : regions) region.state.check_scalars(reader);
  });
  auto census = std::make_unique<Census>(blocks, registry.notices);
  const auto fill = [regions, depth, &census = *census](
                        const Shape& shape, const Geometry& geometry, BlockState& block) {
    std::vector<std::vector<Piece>> pieces(regions.size());
    const auto find = [&](std::span<const Position> points) {
      return find_regions(regions, points);
    };
    for (const Piece& piece : divide_block(shape, geometry, depth, find))
      pieces[piece.region].push_back(piece);
    for (std::size_t n = 0; n < regions.size(); ++n) {
      regions[n].state.fill(pieces[n], geometry.radial.power > 0, block);
      if (!pieces[n].empty()) census.count(n);
    }
  };
  registry.packages.push_back(std::move(census));
  return {fill, std::ranges::none_of(
                    regions, [](const Region& region) { return region.script.has_value(); })};
}

}  // namespace tumult
