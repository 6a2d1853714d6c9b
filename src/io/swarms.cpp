#include "io/swarms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "base/file.hpp"
#include "io/xdmf.hpp"

namespace tumult {
namespace {

struct SwarmKeys {
  std::vector<std::string> swarms, variables;
  bool xdmf;
};

const KeyRules variable_rules{.preset = "",
                              .help =
                                  "Variables of tracers, such as `particle.sample.c.c.bulk.rho`; "
                                  "`<swarm>_variables` is for one "
                                  "alone. Ids and positions are always written."};
const Schema<SwarmKeys> schema{
    "parthenon/outputN",
    OnResume::may_change,
    {{"swarms", &SwarmKeys::swarms, {.preset = "", .help = "The tracers that a snapshot holds."}},
     {"swarm_variables", &SwarmKeys::variables, variable_rules},
     {"write_swarm_xdmf",
      &SwarmKeys::xdmf,
      {.preset = "false", .help = "Write a `.swarm.xdmf` file for the tracers."}}}};

void write_integers(hid_t parent, const char* name, const std::vector<std::uint64_t>& values) {
  const hsize_t size = values.size();
  const h5::Id dataset(H5Dcreate2(parent, name, H5T_NATIVE_UINT64,
                                  h5::Id(H5Screate_simple(1, &size, nullptr)), H5P_DEFAULT,
                                  H5P_DEFAULT, H5P_DEFAULT));
  if (size > 0)
    h5::check(H5Dwrite(dataset, H5T_NATIVE_UINT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
}

std::string grid_text(const std::string& name, const Particles& particles,
                      const std::string& file) {
  const std::size_t count = particles.blocks.size();
  const auto item = [&](const std::string& variable) {
    return fmt::format(
        R"(<DataItem Format="HDF" Dimensions="{}" NumberType="Float" Precision="8">{}</DataItem>)",
        count, xml_escaped(fmt::format("{}:/{}/SwarmVars/{}", file, name, variable)));
  };
  std::string text = fmt::format(
      "<Grid GridType=\"Uniform\" Name=\"{}\">\n<Topology TopologyType=\"Polyvertex\" "
      "NumberOfElements=\"{}\"/>\n"
      "<Geometry GeometryType=\"X_Y_Z\">{}{}{}</Geometry>\n",
      xml_escaped(name), count, item("swarm.x"), item("swarm.y"), item("swarm.z"));
  for (const auto& [variable, values] : particles.values) {
    if (values.size() == count)
      text += fmt::format("<Attribute Name=\"{}\" Center=\"Node\">{}</Attribute>\n",
                          xml_escaped(variable), item(variable));
  }
  return text + "</Grid>\n";
}

}  // namespace

void read_swarm_choices(Reader& reader, const std::string& block, const Registry& registry,
                        SnapshotStyle& style) {
  const SwarmKeys keys = reader.read(schema, block);
  style.swarm_xdmf = keys.xdmf;
  for (const std::string& name : keys.swarms) {
    const std::string own_key = name + "_variables";
    std::vector<std::string> wanted =
        reader
            .read_unlisted(block,
                           Key<SwarmKeys>(own_key.c_str(), &SwarmKeys::variables, variable_rules))
            .variables;
    const auto swarm = registry.swarms.find(name);
    if (swarm == registry.swarms.end()) {
      reader.warning(block, "swarms", "there are no tracers called " + in_quotes(name));
      continue;
    }
    wanted.insert(wanted.end(), keys.variables.begin(), keys.variables.end());
    std::vector<std::string>& chosen = style.swarms[name];
    for (const std::string& variable : wanted) {
      const auto has_it = [&](const auto& other) {
        return std::ranges::count(other.second.variables, variable) > 0;
      };
      if (has_it(*swarm)) chosen.push_back(variable);
      if (std::ranges::none_of(registry.swarms, has_it) && !variable.starts_with("swarm.") &&
          variable != "id")
        reader.warning(block, "swarm_variables", "no tracers have " + in_quotes(variable));
    }
  }
}

SwarmFiles::SwarmFiles(Mesh& mesh, const RunState& run, const SnapshotStyle& style)
    : blocks_(mesh.tree().size()) {
  for (const auto& [name, variables] : style.swarms)
    swarms_[name] = run.registry.swarms.at(name).collect(mesh, variables);
}

void SwarmFiles::write(hid_t snapshot) const {
  for (const auto& [name, particles] : swarms_) {
    const h5::Id group = h5::create_group(snapshot, name),
                 variables = h5::create_group(group, "SwarmVars");
    std::vector<std::uint64_t> counts(blocks_), offsets(blocks_);
    for (const int block : particles.blocks) ++counts[block];
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), std::uint64_t{0});
    write_integers(group, "counts", counts);
    write_integers(group, "offsets", offsets);
    const std::size_t count = particles.blocks.size();
    for (const auto& [variable, values] : particles.values) {
      if (variable == "swarm.id") {
        for (const char* alias : {"swarm.id", "id"})
          write_integers(variables, alias, {values.begin(), values.end()});
      } else {
        h5::write_all(
            variables, variable,
            values.size() == count ? h5::Extents{count} : h5::Extents{values.size() / count, count},
            values);
      }
    }
  }
}

void SwarmFiles::write_xdmf(const RunState& run, const std::string& snapshot_path) const {
  ranks::together([&] {
    if (!ranks::is_root()) return;
    std::string text = fmt::format(
        "<?xml version=\"1.0\" ?>\n<Xdmf Version=\"3.0\">\n<Domain>\n"
        "<Grid Name=\"Swarms\" GridType=\"Collection\" CollectionType=\"Spatial\">\n<Time "
        "Value=\"{}\"/>\n",
        run.time);
    for (const auto& [name, particles] : swarms_)
      text += grid_text(name, particles, std::filesystem::path(snapshot_path).filename());
    const Draft draft(snapshot_path + ".swarm.xdmf");
    File(draft.path(), File::replace).write_at(0, text + "</Grid>\n</Domain>\n</Xdmf>\n");
    draft.publish();
  });
}

}  // namespace tumult
