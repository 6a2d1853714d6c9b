// The value of a field at any point of any level, worked out point by point from the rules of
// docs/mesh.md. It shares no code with the plans and kernels that it checks.
#pragma once

#include <array>
#include <map>

#include "sandbox.hpp"

namespace tumult::test {

class Reference {
 public:
  // Remembers the mesh's blocks as they are now.
  explicit Reference(const Mesh& mesh);

  // Noise for the interior. Blocks that share a point disagree on it.
  double given(Site site) const;

  // What an exchange leaves at the site, and what prolongation makes of the level below it.
  double value(Site site);
  double prolonged(const Site& site);

 private:
  int owner(const Site& site) const;
  double restricted(const Site& site);
  double inside(Site site);

  MeshSpec spec_;
  const Fields& fields_;
  std::vector<Location> leaves_;
  std::vector<IdSet> ids_;
  Layout finest_blocks_;
  std::vector<int> leaf_at_;  // for each block of the top level
  std::map<std::array<int, 5>, std::vector<double>> known_;
};

// Ids for each block, at random. A block through whose ghosts others are filled holds them all,
// as it would in a run.
std::vector<IdSet> random_ids(const MeshSpec& spec, const Leaves& leaves, unsigned seed);

}  // namespace tumult::test
