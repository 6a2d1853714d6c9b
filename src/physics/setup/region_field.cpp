#include "physics/setup/region_field.hpp"

#include <algorithm>

#include "physics/setup/region_state.hpp"

namespace tumult {
namespace {

const char* const key = "c_c_bulk_magnetic_field";

struct FieldKeys {
  std::optional<std::vector<double>> field;
};

const Schema<FieldKeys> schema{
    "regionN",
    OnResume::fixed,
    {{key,
      &FieldKeys::field,
      {.unit = "gauss", .help = "Three Cartesian components of a uniform field (0, 0, 0)."}}}};

std::optional<Position> read_uniform(Reader& reader, bool magnetic, const std::string& block) {
  const std::optional<std::vector<double>> given = reader.read(schema, block).field;
  if (!given) return {};
  if (!magnetic) reader.warning(block, key, "ignored: physics/mhd is off");
  if (given->size() == 3) return Position{(*given)[0], (*given)[1], (*given)[2]};
  reader.error(block, key, "expected 3 components");
  return {};
}

InitialField::Vectors method_of(const std::vector<UserClass>& classes, const std::string& name) {
  const auto found =
      std::ranges::find_if(classes, [&](const UserClass& each) { return each.has(name); });
  if (found == classes.end()) return {};
  return [script = *found, name](std::span<const Position> points) {
    const std::vector<double> values = script.call(name, points, 3);
    std::vector<Position> vectors(points.size());
    for (std::size_t n = 0; n < vectors.size(); ++n)
      vectors[n] = {values[3 * n], values[3 * n + 1], values[3 * n + 2]};
    return vectors;
  };
}

}  // namespace

InitialField read_region_field(Reader& reader, bool magnetic,
                               const std::vector<std::string>& blocks, const RegionFinder& find,
                               const std::vector<UserClass>& classes) {
  const Position usual = read_uniform(reader, magnetic, defaults_block).value_or(Position{});
  std::vector<Position> uniform;
  uniform.reserve(blocks.size());
  for (const std::string& block : blocks)
    uniform.push_back(read_uniform(reader, magnetic, block).value_or(usual));
  const InitialField scripted{method_of(classes, "f_b_bfield"),
                              method_of(classes, "f_b_vector_potential")};
  if (!magnetic && (scripted.on_faces || scripted.potential))
    reader.warning("physics", "mhd", "it is off, so the magnetic field of the class is ignored");
  const bool alike = std::ranges::adjacent_find(uniform, std::not_equal_to()) == uniform.end();
  const auto on_faces = [=](std::span<const Position> points) {
    std::vector<Position> sums =
        scripted.on_faces ? scripted.on_faces(points) : std::vector<Position>(points.size());
    const std::vector<int> regions = alike ? std::vector<int>(points.size()) : find(points);
    for (std::size_t n = 0; n < sums.size(); ++n)
      sums[n] = sums[n] + (regions[n] < 0 ? usual : uniform[regions[n]]);
    return sums;
  };
  return {on_faces, scripted.potential};
}

}  // namespace tumult
