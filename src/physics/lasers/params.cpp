#include "physics/lasers/params.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "physics/lasers/beam_keys.hpp"

namespace tumult {
namespace {

const char* const shared_block = "laser";

const Schema<Switch> switch_schema{
    "physics",
    OnResume::may_change,
    {{"lasers",
      &Switch::on,
      {.preset = "false", .help = "Use `<laserN>`. It needs `ionization`."}}}};

struct SharedKeys {
  bool deposits;
  std::string log;
  double zbar_floor, surface_share, cutoff;
  std::optional<bool> reflects;
  int order;
  double safety, rise, opaque_depth;
  int rays_written, critical_level;
};

const Schema<SharedKeys> shared_schema{
    shared_block,
    OnResume::may_change,
    {{"enable_deposition",
      &SharedKeys::deposits,
      {.preset = "true", .help = "If false, rays neither heat nor weaken."}},
     {"coulomb_logarithm",
      &SharedKeys::log,
      {.preset = "7", .help = "For absorption: a number, or `debye`."}},
     {"zbar_floor",
      &SharedKeys::zbar_floor,
      {.preset = "0.02", .range = {0, 1}, .help = "The least ionisation that light sees."}},
     {"surface_absorption",
      &SharedKeys::surface_share,
      {.preset = "0.3",
       .range = {0, 1},
       .help = "The share of a ray that a sharp, overdense surface absorbs."}},
     {"power_cutoff",
      &SharedKeys::cutoff,
      {.preset = "1e-5",
       .range = {0, 0.5},
       .help = "A ray that falls to this part of its first power deposits the rest."}},
     {"reflect_at_walls",
      &SharedKeys::reflects,
      {.help = "Whether reflecting sides turn rays back, and periodic ones pass them on. By "
               "default those do that lie along the beam."}},
     {"node_interp_order",
      &SharedKeys::order,
      {.preset = "2",
       .help = "2 or 4: the order with which the density of electrons is taken to the nodes."}},
     {"dt_safety",
      &SharedKeys::safety,
      {.preset = "0.95",
       .range = {0, 1, true},
       .help = "A factor on the step that the heating allows."}},
     {"dt_edot_floor",
      &SharedKeys::rise,
      {.preset = "0.2",
       .range = positive,
       .help = "An opaque cell's temperature may rise by at least this part in a step, and the "
               "mean of all heated cells by a quarter of that."}},
     {"dt_tau_cutoff",
      &SharedKeys::opaque_depth,
      {.preset = "0.2",
       .range = at_least(0),
       .help = "The optical depth above which a cell is opaque."}},
     {"rays_written",
      &SharedKeys::rays_written,
      {.preset = "16",
       .range = {0, 1000},
       .help = "The rays of each beam whose paths a snapshot holds."}},
     {"critical_level",
      &SharedKeys::critical_level,
      {.preset = "0",
       .range = at_least(-1),
       .help = "The level to which an adaptive mesh is refined around the critical surface; the "
               "root is 0, and -1 is the finest."}}}};

struct SourceKeys {
  std::optional<std::string> file, name;
};

const Schema<SourceKeys> source_schema{
    "laserN",
    OnResume::may_change,
    {{"laser_file",
      &SourceKeys::file,
      {.help = "A text deck from which the beam's keys are read. Those given here take precedence.",
       .is_file = true}},
     {"name",
      &SourceKeys::name,
      {.help = "The beam's block in that file; by default this block's own name."}}}};

double read_log(Reader& reader, const std::string& text) try {
  double log = 0;
  if (in_lower_case(text) != "debye") parse_value(text, {.range = {0, 1e3, true}}, log);
  return log;
} catch (const BadValue&) {
  reader.error(shared_block, "coulomb_logarithm",
               "expected debye, or a number above 0 and at most 1000, found " + in_quotes(text));
  return 0;
}

void add_beam(Reader& reader, const std::string& block, const MeshSpec& mesh, LaserParams& params) {
  const std::optional<Beam> beam = read_beam(reader, block, mesh, params.spot_rows);
  std::optional<Pulse> pulse = read_pulse(reader, block);
  if (!beam || !pulse) return;
  params.beams.push_back(*beam);
  params.pulses.push_back(std::move(*pulse));
}

// A shared pulse may be in either deck. Throws an InputError.
void add_beam_of_file(Reader& reader, const std::string& block, const SourceKeys& keys,
                      const MeshSpec& mesh, LaserParams& params) {
  const std::string name = keys.name.value_or(block);
  if (keys.file->ends_with(".py"))
    throw InputError("it must be a text deck, as a Python deck writes when it is run");
  Findings findings;
  Deck file, own;
  file.parse(read_deck_file(*keys.file), *keys.file, findings);
  findings.throw_if_errors();
  if (!file.blocks().contains(name))
    throw InputError(fmt::format("{} has no block {}", *keys.file, in_quotes(name)));
  const auto take = [&](const Deck& deck, const std::string& from, const std::string& to) {
    if (!deck.blocks().contains(from)) return;
    if (&deck != &file) reader.skip(from);
    for (const auto& [key, entry] : deck.blocks().at(from).entries) {
      const bool beside = &deck == &file && key.ends_with("_file");
      if (key != "laser_file" && key != "name")
        own.set(to, key,
                beside ? (std::filesystem::path(*keys.file).parent_path() / entry.value).string()
                       : entry.value,
                entry.place);
    }
  };
  take(file, name, block);
  const std::array pulse_keys{"time_ns", "pulse_file", "pulse"};
  if (std::ranges::any_of(pulse_keys,
                          [&](const char* key) { return reader.has_key(block, key); })) {
    for (const char* key : pulse_keys) own.erase(block, key);
    if (!reader.has_key(block, "time_ns")) own.erase(block, "power_watts");
  }
  take(reader.deck(), block, block);
  if (const Deck::Entry* shared = own.find(block, "pulse")) {
    const std::string pulse = shared->value;
    const bool in_file = file.blocks().contains(pulse) && !reader.has_key(block, "pulse");
    const std::string as =
        pulse == block ? pulse + "/pulse" : pulse;  // each deck may have the name
    take(in_file || !reader.has_block(pulse) ? file : reader.deck(), pulse, as);
    own.set(block, "pulse", as, Place(shared->place));
  }
  Reader inner(own, findings, *keys.file);
  add_beam(inner, block, mesh, params);
  inner.finish(false);
  for (const std::string& warning : findings.warnings())
    reader.warning(block, "laser_file", warning);
  findings.throw_if_errors();
}

void read_beams(Reader& reader, const MeshSpec& mesh, LaserParams& params) {
  std::int64_t rays = 0;
  for (const auto& [number, block] : reader.numbered_blocks(shared_block)) {
    const SourceKeys keys = reader.read(source_schema, block);
    params.blocks.push_back(block);
    if (!keys.file) {
      reader.ignore(block, {"name"}, "it is for laser_file");
      add_beam(reader, block, mesh, params);
      continue;
    }
    try {
      add_beam_of_file(reader, block, keys, mesh, params);
    } catch (const InputError& error) {
      reader.error(block, "laser_file", error.what());
      reader.skip(block);
    }
  }
  for (const Beam& beam : params.beams) rays += beam.spot.rays;
  if (params.blocks.empty())
    reader.error("physics", "lasers", "there is no beam: add a block <laser0>");
  if (rays > most_rays)
    reader.error(params.blocks.back(), "ntarget",
                 fmt::format("the beams have {} rays, and may have {} in all", rays, most_rays));
}

}  // namespace

std::optional<LaserParams> read_lasers(Reader& reader, const MeshSpec& mesh) {
  if (!reader.read(switch_schema).on) {
    for (const std::string& block : reader.blocks_starting_with(shared_block)) {
      if (block.find_first_not_of("0123456789", std::strlen(shared_block)) != block.npos) continue;
      reader.warning(block, "", "has no effect without physics/lasers = true");
      reader.skip(block);
    }
    return std::nullopt;
  }
  const SharedKeys keys = reader.read(shared_schema);
  if (keys.order != 2 && keys.order != 4)
    reader.error(shared_block, "node_interp_order", "must be 2 or 4");
  if (mesh.refinement != Refinement::adaptive && keys.critical_level != 0)
    reader.warning(shared_block, "critical_level",
                   "has no effect without parthenon/mesh/refinement = adaptive");
  LaserParams params{{read_log(reader, keys.log), keys.zbar_floor, keys.order == 4},
                     {keys.deposits, keys.surface_share, keys.cutoff, {}, keys.reflects == true},
                     {keys.safety, keys.rise, keys.opaque_depth},
                     keys.rays_written,
                     mesh.refinement != Refinement::adaptive ? 0
                     : keys.critical_level < 0               ? mesh.top_level
                                                             : keys.critical_level};
  for (int side = 0; side < 6 && keys.reflects != false; ++side) {
    const std::string& name = mesh.boundaries[side];
    params.rays.walls[side] = name == "reflecting" ? RayRules::mirror
                              : name == "periodic" ? RayRules::periodic
                                                   : RayRules::open;
  }
  read_beams(reader, mesh, params);
  for (const Beam& beam : params.beams)
    params.medium.thin = min(params.medium.thin, 0.2 * beam.critical_density);
  return params;
}

}  // namespace tumult
