#include "physics/lasers/paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/constants.hpp"

namespace tumult {

ParticleColumns columns_of_paths(const Mesh& mesh, const std::vector<PathPoint>& points, int each,
                                 const std::vector<double>& powers) {
  std::vector<std::vector<std::size_t>> by_block(mesh.blocks());
  for (std::size_t id = 0; id < points.size(); ++id) {
    if (points[id].block >= 0) by_block[points[id].block].push_back(id);
  }
  ParticleColumns columns{.counts = std::vector<std::int64_t>(mesh.blocks())};
  for (const int b : mesh.neighbourhood().order()) {
    columns.counts[b] = std::ssize(by_block[b]);
    columns.ids.insert(columns.ids.end(), by_block[b].begin(), by_block[b].end());
  }
  const auto add = [&](const std::string& name, const auto& value) {
    std::vector<double>& values = columns.values[name].values;
    for (const std::uint64_t id : columns.ids) values.push_back(value(points[id]));
  };
  for (int axis = 0; axis < 3; ++axis)
    add(std::string("swarm.") + "xyz"[axis],
        [&](const PathPoint& point) { return point.position[axis]; });
  add("ray", [](const PathPoint& point) { return point.ray; });
  add("beam", [&](const PathPoint& point) { return point.ray / each; });
  add("time", [](const PathPoint& point) { return point.time / cgs::light_speed; });
  add("power", [&](const PathPoint& point) { return point.share * powers[point.ray / each]; });
  add("power_share", [](const PathPoint& point) { return point.share; });
  add("density_ratio", [](const PathPoint& point) { return point.density; });
  return columns;
}

// A ray hits if it is absorbed, or meets a hundredth of the critical density or of the highest.
// A beam along the edge of two planes of symmetry hits with a quarter of its rays.
std::vector<std::string> describe_misses(const std::vector<PathPoint>& points, int each,
                                         const LaserParams& params, double highest_density) {
  enum Outcome : std::int64_t { outside, crosses, hits };
  std::vector<std::int64_t> outcomes(params.beams.size() * each, outside);
  for (const PathPoint& point : points) {
    if (point.block < 0) continue;
    const double critical = params.beams[point.ray / each].critical_density;
    const bool hit =
        point.share < 0.5 || point.density >= 0.01 * min(highest_density / critical, 1.0);
    outcomes[point.ray] = max<std::int64_t>(outcomes[point.ray], hit ? hits : crosses);
  }
  ranks::combine(outcomes, ranks::Combine::max);
  std::vector<std::string> sentences;
  for (std::size_t beam = 0; beam < params.beams.size(); ++beam) {
    const std::span own(outcomes.data() + beam * each, min(each, params.beams[beam].spot.rays));
    const auto share = [&](Outcome outcome) {
      return static_cast<double>(std::ranges::count(own, outcome)) /
             static_cast<double>(own.size());
    };
    if (share(hits) >= 0.1) continue;
    sentences.push_back(
        fmt::format("{}the beam {} misses the {}; check its lens_x, target_x and size",
                    share(hits) > 0 ? "nearly all of " : "", params.blocks[beam],
                    share(outside) > 0.9 ? "mesh" : "target, and meets only thin matter"));
  }
  return sentences;
}

}  // namespace tumult
