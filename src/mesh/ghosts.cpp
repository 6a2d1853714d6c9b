#include "mesh/ghosts.hpp"

#include <algorithm>

namespace tumult {

Ghosts::Ghosts(const MeshSpec& spec, const Fields& fields, const MeshHooks& hooks)
    : spec_(spec),
      fields_(fields),
      hooks_(hooks),
      flux_fields_(fields.with(flag::flux)),
      fused_fields_(fields.with(flag::fused)),
      near_(fields),
      stored_fluxes_(fields),
      side_fluxes_(fields) {}

void Ghosts::set_plan(GhostPlan plan, const Tree& tree, const Distribution& distribution) {
  const int first = distribution.first(ranks::rank()), count = distribution.count(ranks::rank());
  near_.plan(std::move(plan.near), distribution, distribution);
  std::erase_if(deep_, [&](const auto& pass) { return !plan.deep.contains(pass.first); });
  for (auto& [level, moves] : plan.deep) {
    Transfer& transfer = deep_.try_emplace(level, fields_).first->second;
    transfer.plan(std::move(moves), distribution, distribution);
  }
  stored_fluxes_.plan(std::move(plan.stored_fluxes), distribution, distribution);
  side_fluxes_.plan(std::move(plan.side_fluxes), distribution, distribution);
  for (std::vector<Move>* walls : {&plan.coarse_walls, &plan.walls}) {
    for (Move& move : *walls) move.from.block = move.to.block -= first;
  }
  coarse_walls_.assign(plan.coarse_walls);
  walls_.assign(plan.walls);
  prolongs_.assign(plan.prolongs);

  for (int side = 0; side < 2 * spec_.shape.dimensions; ++side) {
    if (!hooks_.boundaries.contains(spec_.boundaries[side])) continue;
    std::vector<int> blocks;
    for (int b = 0; b < count; ++b) {
      if (spec_.on_side(tree.leaves()[first + b], side)) blocks.push_back(b);
    }
    hooked_[side].assign(std::move(blocks));
  }
}

void Ghosts::forget_ids() {
  for (Transfer* transfer : {&near_, &stored_fluxes_, &side_fluxes_}) transfer->forget_ids();
  for (auto& [level, transfer] : deep_) transfer.forget_ids();
}

void Ghosts::start(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids,
                   bool early) {
  near_.start(fields, pack, pack, ids);
  if (early) fill_walls(fields, pack);
}

void Ghosts::finish(const FieldList& fields, const Pack& pack, const std::vector<IdSet>& ids) {
  near_.finish();
  coarse_walls_.apply(fields, pack, pack);
  prolong(prolongs_, fields, pack);
  fill_walls(fields, pack);
  if (deep_.empty()) return;
  for (auto& [level, transfer] : deep_) transfer.run(fields, pack, pack, ids);
  fill_walls(fields, pack);
}

void Ghosts::correct_fluxes(const Pack& pack, const std::vector<IdSet>& ids) {
  side_fluxes_.run(fused_fields_, pack, pack, ids);
  stored_fluxes_.run(flux_fields_, pack, pack, ids);
}

void Ghosts::prolong(const ProlongList& list, const FieldList& fields, const Pack& pack) const {
  if (list.empty()) return;
  const auto has_no_hook = [&](Field field) {
    return fields_[field].prolongation != Prolongation::own;
  };
  if (std::ranges::any_of(fields.host(), has_no_hook)) list.apply(spec_.shape, fields, pack);
  for (const ProlongationHook& hook : hooks_.prolongations) {
    if (std::ranges::count(fields.host(), hook.field) > 0) hook.apply(spec_.shape, list, pack);
  }
}

void Ghosts::fill_walls(const FieldList& fields, const Pack& pack) const {
  walls_.apply(fields, pack, pack);
  const Shape& shape = spec_.shape;
  for (int side = 0; side < 2 * shape.dimensions; ++side) {
    if (hooked_[side].empty()) continue;
    const IndexSpace space{hooked_[side].size(), hooked_[side].device(), shape.ghosts_beyond(side),
                           shape.layout().strides};
    hooks_.boundaries.at(spec_.boundaries[side])({side, space, fields, pack});
  }
}

}  // namespace tumult
