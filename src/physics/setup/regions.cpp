#include "physics/setup/regions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "physics/setup/masks.hpp"

namespace tumult {
namespace {

const std::string defaults_block = "regions";

struct DefaultKeys {
  int nlev_max, nlev_min;
};

const KeyRules subdivision{.preset = "0",
                           .range = {0, 0},
                           .help =
                               "Cut cells are not subdivided. The block also takes a region's `c_` "
                               "keys, as defaults for all."};
const Schema<DefaultKeys> defaults_schema{"regions",
                                          OnResume::fixed,
                                          {{"nlev_max", &DefaultKeys::nlev_max, subdivision},
                                           {"nlev_min", &DefaultKeys::nlev_min, subdivision}}};

struct RegionKeys {
  std::vector<int> matid;
  std::optional<std::string> name;
};

const Schema<RegionKeys> region_schema{
    "regionN",
    OnResume::fixed,
    {{"matid",
      &RegionKeys::matid,
      {.range = at_least(0),
       .help = "The region's materials. With several, each `c_m_` key and the volume fraction take "
               "the suffix `_<id>` or `_<name>`."}},
     {"name", &RegionKeys::name, {.help = "A label."}}}};

struct VelocityKeys {
  std::optional<std::vector<double>> velocity;
};

const Schema<VelocityKeys> velocity_schema{
    "regionN",
    OnResume::fixed,
    {{"c_c_bulk_velocity",
      &VelocityKeys::velocity,
      {.unit = "cm/s", .help = "Three components (0, 0, 0)."}}}};

struct StateKeys {
  std::optional<double> rho, pressure, temperature, sie, fraction;

  void fill_from(const StateKeys& other) {
    for (const auto member : {&StateKeys::rho, &StateKeys::pressure, &StateKeys::temperature,
                              &StateKeys::sie, &StateKeys::fraction}) {
      if (!(this->*member)) this->*member = other.*member;
    }
  }
};

const Schema<StateKeys> state_schema{
    "regionN",
    OnResume::fixed,
    {{"c_m_rho",
      &StateKeys::rho,
      {.range = positive,
       .unit = "g/cm^3",
       .help = "Density. Give it with one of the next three, or pressure with temperature."}},
     {"c_m_pressure",
      &StateKeys::pressure,
      {.range = positive, .unit = "erg/cm^3", .help = "Pressure."}},
     {"c_m_temperature",
      &StateKeys::temperature,
      {.range = positive, .unit = "K", .help = "Temperature."}},
     {"c_m_sie",
      &StateKeys::sie,
      {.range = positive, .unit = "erg/g", .help = "Specific internal energy."}},
     {"c_c_mat_volume_fraction",
      &StateKeys::fraction,
      {.range = {0, 1}, .help = "Required for each of several materials; they sum to 1."}}}};

struct Region {
  Mask mask;
  std::vector<std::pair<int, double>> masses;
  Position momentum{};
  double energy = 0;
};

// Each spelling of a key is looked for in the region and then in the defaults.
StateKeys read_state(Reader& reader, const std::string& block, int id, const Material& material,
                     bool alone) {
  std::vector<std::string> suffixes{fmt::format("_{}", id)};
  if (!material.name.empty()) suffixes.push_back("_" + material.name);
  if (alone) suffixes.emplace_back();
  StateKeys state;
  for (const std::string& suffix : suffixes) {
    state.fill_from(reader.read(state_schema, block, suffix));
    state.fill_from(reader.read(state_schema, defaults_block, suffix));
  }
  return state;
}

// Density and specific energy, if the keys are one of the four pairs.
std::optional<std::pair<double, double>> from_pair(const StateKeys& s, const Material& gas) {
  const int given =
      static_cast<int>(std::ranges::count(std::array{s.rho.has_value(), s.pressure.has_value(),
                                                     s.temperature.has_value(), s.sie.has_value()},
                                          true));
  if (given != 2) return std::nullopt;
  if (s.rho && s.sie) return {{*s.rho, *s.sie}};
  if (s.rho && s.temperature) return {{*s.rho, gas.cv * *s.temperature}};
  if (s.rho && s.pressure) return {{*s.rho, *s.pressure / ((gas.gamma - 1) * *s.rho)}};
  if (s.pressure && s.temperature)
    return {{*s.pressure / ((gas.gamma - 1) * gas.cv * *s.temperature), gas.cv * *s.temperature}};
  return std::nullopt;
}

Position read_velocity(Reader& reader, const std::string& block, const Position& otherwise) {
  const std::optional<std::vector<double>> v = reader.read(velocity_schema, block).velocity;
  if (v && v->size() != 3)
    reader.error(block, "c_c_bulk_velocity",
                 fmt::format("expected 3 components, found {}", v->size()));
  return v && v->size() == 3 ? Position{(*v)[0], (*v)[1], (*v)[2]} : otherwise;
}

bool check_ids(Reader& reader, const std::string& block, const std::vector<int>& ids,
               int materials) {
  std::string fault = ids.empty() ? "lists no material" : "";
  IdSet seen;
  for (const int id : ids) {
    if (id >= materials)
      fault =
          fmt::format("there is no material {}; materials are numbered from 0 without gaps", id);
    if (!fault.empty()) break;
    if (seen.has(id)) fault = fmt::format("lists material {} twice", id);
    seen = seen | IdSet::only(id);
  }
  if (!fault.empty() && !reader.has_errors_in(block)) reader.error(block, "matid", fault);
  return fault.empty();
}

void refuse_python(Reader& reader, const std::string& block) {
  reader.refuse(block, {"file", "prefer_python_init"},
                "regions defined by Python classes are not part of Tumult yet");
}

Region read_region(Reader& reader, const std::string& block, const std::vector<Material>& materials,
                   const Position& usual_velocity) {
  const std::vector<int> ids = reader.read(region_schema, block).matid;
  const bool known = check_ids(reader, block, ids, static_cast<int>(materials.size()));
  Region region{read_mask(reader, block), {}};
  const Position velocity = read_velocity(reader, block, usual_velocity);
  reader.ignore(block, {"vz", "label"}, "it has no meaning here");
  refuse_python(reader, block);
  if (!known) {
    reader.skip(block);
    return region;
  }
  double density = 0, volume = 0;
  for (const int id : ids) {
    const StateKeys state = read_state(reader, block, id, materials[id], ids.size() == 1);
    if (reader.has_errors_in(block) || reader.has_errors_in(defaults_block)) continue;
    const auto pair = from_pair(state, materials[id]);
    if (!pair) {
      reader.error(
          block, "",
          fmt::format("material {} needs c_m_rho with one of c_m_pressure, c_m_temperature and "
                      "c_m_sie, or c_m_pressure with c_m_temperature, and no third",
                      id));
    } else if (!state.fraction && ids.size() > 1) {
      reader.error(block, fmt::format("c_c_mat_volume_fraction_{}", id), "is required");
    } else {
      const double mass = state.fraction.value_or(1) * pair->first;
      region.masses.emplace_back(id, mass);
      volume += state.fraction.value_or(1);
      density += mass;
      region.energy += mass * pair->second;
    }
  }
  if (region.masses.size() == ids.size() && std::abs(volume - 1) > 1e-6) {
    reader.error(block, "",
                 fmt::format("c_c_mat_volume_fraction sums to {:.8g}, not to 1", volume));
  }
  region.momentum = density * velocity;
  region.energy += 0.5 * dot(velocity, region.momentum);
  return region;
}

}  // namespace

Problem read_regions(Reader& reader, const std::vector<Material>& materials) {
  reader.read(defaults_schema);
  refuse_python(reader, defaults_block);
  for (int id = 0; id < static_cast<int>(materials.size()); ++id)
    read_state(reader, defaults_block, id, materials[id], true);
  const Position velocity = read_velocity(reader, defaults_block, {});
  std::vector<Region> regions;
  for (const auto& [number, block] : reader.numbered_blocks("region")) {
    if (reader.is_new(block)) reader.error(block, "", "a resumed run cannot gain a region");
    regions.push_back(read_region(reader, block, materials, velocity));
  }
  if (regions.empty()) reader.error("region0", "", "region_pgen needs at least one region");
  std::reverse(regions.begin(), regions.end());
  return [regions](const Position& x, PointState& state) {
    const auto region =
        std::ranges::find_if(regions, [&](const Region& candidate) { return candidate.mask(x); });
    if (region == regions.end()) return false;
    for (const auto& [id, mass] : region->masses) state.masses[id] = mass;
    state.momentum = region->momentum;
    state.energy = region->energy;
    return true;
  };
}

}  // namespace tumult
