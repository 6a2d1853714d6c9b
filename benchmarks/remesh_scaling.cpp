// How the cost of remeshing and balancing grows with the number of blocks, and what the tree
// weighs. Runs alone or under mpiexec. Blocks are as small as they can be, so that bookkeeping
// dominates.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/console.hpp"
#include "driver/requests.hpp"
#include "mesh/mesh.hpp"

namespace tumult {
namespace {

MeshSpec periodic_cube(int roots) {
  MeshSpec spec;
  spec.shape = {3, {4, 4, 4}, 2};
  spec.cells = roots * spec.shape.cells;
  spec.boundaries.fill("periodic");
  spec.refinement = Refinement::adaptive;
  spec.top_level = 1;
  spec.derefine_count = 1;
  spec.balancer = Balancer::manual;
  spec.balance_tolerance = 0;
  return spec;
}

// A slab, an eighth of the cube thick, is refined and moves on by its thickness in each round.
bool in_slab(const Location& block, int roots, int round) {
  return (block.index.z >> block.level) * 8 / roots == round % 8;
}

template <class Work>
double seconds_on_slowest_rank(const Work& work) {
  ranks::largest(0);
  const Stopwatch watch;
  work();
  backend::fence();
  return ranks::largest(watch.seconds());
}

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

void time_remeshing(int roots) {
  Fields fields;
  fields.add({.name = "q", .flags = flag::independent | flag::fill_ghost | flag::one_copy});
  double slope = 0;
  MeshHooks hooks;
  hooks.manual_cost = [&](const Location& block, IdSet /*ids*/) {
    return 1 + slope * (block.index.z >> block.level) / roots;
  };
  Mesh mesh(periodic_cube(roots), fields, hooks);
  mesh.arrange(Tree(mesh.spec()), {});

  std::vector<double> remeshing, balancing;
  for (int round = 0; round < 9; ++round) {
    std::vector<Vote> votes(mesh.blocks());
    for (int b = 0; b < mesh.blocks(); ++b)
      votes[b] = in_slab(mesh.location(b), roots, round) ? Vote::refine : Vote::coarsen;
    slope = 0;
    remeshing.push_back(seconds_on_slowest_rank([&] { mesh.adapt(votes); }));
    slope = 4;
    balancing.push_back(seconds_on_slowest_rank([&] { mesh.rebalance(); }));
  }
  const double blocks = mesh.tree().size(), unit = 1e-9 * blocks * std::log2(blocks);
  say(fmt::format("{:>10}{:>14.4f}{:>20.0f}{:>14.4f}{:>20.0f}", blocks, median(remeshing),
                  median(remeshing) / unit, median(balancing), median(balancing) / unit));
}

void weigh_tree() {
  constexpr int roots = 176;
  Tree tree(periodic_cube(roots));
  tree.refine_box(1, {{}, {2 * roots, 2 * roots, 2 * roots / 8}});
  const auto bytes = static_cast<double>(tree.bytes() + tree.size() * sizeof(IdSet));
  say(fmt::format("A tree of {} blocks, with their sets of materials, takes {:.0f} MB on each rank",
                  tree.size(), 1e-6 * bytes));
}

}  // namespace
}  // namespace tumult

int main() {
  using namespace tumult;
  ranks::initialise();
  say(describe_build());
  say(fmt::format("{:>10}{:>14}{:>20}{:>14}{:>20}", "blocks", "remesh, s", "ns / (n log2 n)",
                  "balance, s", "ns / (n log2 n)"));
  for (const int roots : {16, 24, 32, 40}) time_remeshing(roots);
  if (ranks::is_root()) weigh_tree();
}
