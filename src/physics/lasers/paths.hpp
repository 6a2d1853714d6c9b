// What is made of the paths of a few rays: a swarm for snapshots, and a warning of beams that miss.
#pragma once

#include "package/registry.hpp"
#include "physics/lasers/params.hpp"
#include "physics/lasers/ray.hpp"

namespace tumult {

inline const std::vector<std::string> path_variables{"ray",   "beam",        "time",
                                                     "power", "power_share", "density_ratio"};

// The points are those of Tracer::paths, with `each` rays for a beam.
ParticleColumns columns_of_paths(const Mesh& mesh, const std::vector<PathPoint>& points, int each,
                                 const std::vector<double>& powers);

// A sentence for each beam that misses. All ranks call it together.
std::vector<std::string> describe_misses(const std::vector<PathPoint>& points, int each,
                                         const LaserParams& params, double highest_density);

}  // namespace tumult
