// Small meshes for tests, and ways to write and read their fields on the host.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "mesh/block_data.hpp"
#include "mesh/topology/leaves.hpp"

namespace tumult::test {

inline constexpr double rounding = 64 * real_epsilon;

struct Case {
  std::string name;
  Int3 block, roots;
  int ghosts, top_level;
  std::string sides;  // a letter each: Periodic, Outflow, Reflecting or Hook

  MeshSpec spec() const;
  friend std::ostream& operator<<(std::ostream& out, const Case& c) { return out << c.name; }
};

// Every dimension and boundary, with the smallest blocks, unequal ones, and ghosts as wide as one.
std::vector<Case> refined_cases();
std::vector<Case> all_cases();

using Leaves = std::vector<Location>;

// In each of `top_level` rounds a few of the finest leaves are split.
Leaves random_leaves(const MeshSpec& spec, unsigned seed);

// Fields of the cell centring, one of them sparse with three ids; and of the others if asked.
Fields sample_fields(bool every_centring);

// A mesh that owns its fields and hooks. By default every block holds every id.
struct Sandbox {
  Sandbox(const MeshSpec& spec, Fields list, const Leaves& leaves, std::vector<IdSet> ids = {},
          MeshHooks callbacks = {});

  Fields fields;
  MeshHooks hooks;
  Mesh mesh;
};

// One value of one block.
struct Site {
  Variable variable;
  int element, component;
  int block;  // its id
  int level;
  Int3 index;    // counted from the low corner of the domain, on the block's level
  Int3 stagger;  // 1 along the axes on which it lies between cells
  Position position;
};
std::ostream& operator<<(std::ostream& out, const Site& site);

using Profile = std::function<double(const Site&)>;

// A number in [1, 2) that has nothing to do with that of any other site.
double noise(const Site& site);

// Writes the interior of the fields, and NaN into their ghosts.
void fill(Mesh& mesh, const std::vector<Field>& fields, const Profile& profile);

// Calls body(site, value) for everything that this rank's blocks hold of the fields.
void visit(const Mesh& mesh, const std::vector<Field>& fields, Domain domain,
           const std::function<void(const Site&, Real)>& body);

// Compares the fields with the truth, except where that is NaN. Every rank gets the same verdict.
testing::AssertionResult matches(const Mesh& mesh, const std::vector<Field>& fields, Domain domain,
                                 const Profile& truth, double tolerance = rounding);

// The same votes whatever the number of ranks: to refine a few blocks and coarsen most.
std::vector<Vote> random_votes(const Mesh& mesh, std::mt19937& random);

// Each of the mesh's decisions, made and carried out alone.
inline bool adapt(Mesh& mesh, const std::vector<Vote>& votes) {
  return mesh.adapt(mesh.decide({.votes = &votes}));
}
inline void update_ids(Mesh& mesh) { mesh.update_ids(mesh.decide({.ids = true})); }
inline bool rebalance(Mesh& mesh) { return mesh.rebalance(mesh.decide({.balance = true})); }

// A block's place on the whole curve.
int id_of(const Mesh& mesh, int b);

// What the blocks of all ranks hold and count.
MeshRecord record_of(const Mesh& mesh);

}  // namespace tumult::test
