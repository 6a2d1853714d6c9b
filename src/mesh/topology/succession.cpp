// Agreeing on a remeshing. The ranks share only the families that change, and a few numbers each.
#include <algorithm>
#include <numeric>

#include "exec/profile.hpp"
#include "mesh/topology/neighbourhood.hpp"
#include "mesh/topology/tree.hpp"

namespace tumult {
namespace {

// `own` follows the blocks of the ranks before this one.
Distribution distribute(const std::vector<CostedBlock>& own, double tolerance) {
  std::int64_t cost = 0;
  for (const CostedBlock& block : own) cost += block.cost;
  const std::vector<std::int64_t> costs = ranks::gather(std::vector{cost});
  const std::int64_t total = std::reduce(costs.begin(), costs.end());
  std::vector<Distribution::Run> runs;
  if (static_cast<double>(std::ranges::max(costs)) * ranks::count() >
      (1 + tolerance) * static_cast<double>(total)) {
    runs = Distribution::cut(own, std::reduce(costs.begin(), costs.begin() + ranks::rank()), total,
                             ranks::count());
  } else if (!own.empty()) {
    runs.push_back({own.front().location, ranks::rank(), static_cast<int>(own.size())});
  }
  return {ranks::gather(runs), ranks::count()};
}

}  // namespace

Succession Neighbourhood::plan(const std::vector<Location>& split,
                               const std::vector<Location>& merge,
                               const std::function<std::int64_t(int, const Location&)>& cost,
                               double tolerance) const {
  const profile::Region timed(profile::Region::kernel, "(changing the tree)");
  Tree::Changes changes = tree_->allowed({ranks::gather(split), ranks::gather(merge)});
  std::vector<int> finer(blocks(), 0);
  const auto mark = [&](const Location& leaf, int by) {
    if (const int b = tree_->number(leaf); b != Tree::unnumbered) finer[b] = by;
  };
  for (const Location& parent : changes.split) mark(parent, 1);
  for (const Location& parent : changes.merged) {
    for (int which = 0; which < tree_->children(); ++which) mark(child_of(parent, which), -1);
  }
  const auto for_each_heir = [&](const auto& body) {
    for (const int b : order_) {
      if (finer[b] <= 0) body(b, finer[b] == 0 ? locations_[b] : parent_of(locations_[b]));
      for (int which = 0; finer[b] > 0 && which < tree_->children(); ++which)
        body(b, child_of(locations_[b], which));
    }
  };

  std::vector<CostedBlock> heirs;  // a parent counts where its first child is
  heirs.reserve(blocks());
  for_each_heir([&](int b, const Location& heir) {
    if (finer[b] >= 0 || child_of(heir, 0) == locations_[b])
      heirs.push_back({heir, ranks::count() > 1 ? cost(b, heir) : 1});
  });
  Succession plan{std::move(changes.split), std::move(changes.merged),
                  distribute(heirs, tolerance)};

  for_each_heir([&](int b, const Location& heir) {
    const int rank = ranks::count() > 1 ? plan.distribution.owner(heir) : 0;
    if (finer[b] != 0 || rank != ranks::rank()) plan.bequests.push_back({b, heir, rank});
  });
  plan.given_to = plan.distribution.overlapping(distribution_, ranks::rank());
  plan.taken_from = distribution_.overlapping(plan.distribution, ranks::rank());
  for (std::vector<int>* others : {&plan.given_to, &plan.taken_from})
    std::erase(*others, ranks::rank());
  return plan;
}

}  // namespace tumult
