#include "mesh/fields.hpp"

#include <stdexcept>
#include <utility>

namespace tumult {
namespace {
const std::string flux_prefix = "bnd_flux::";
}

Field Fields::add(FieldSpec spec) {
  if (find(spec.name)) throw std::logic_error("two packages provide the field " + spec.name);
  if (spec.has(flag::with_fluxes | flag::fused) &&
      !(spec.centring == Centring::cell && spec.staged())) {
    throw std::logic_error(spec.name +
                           " has fluxes, so it must be independent, staged and in cells");
  }
  if (spec.has(flag::intensive) && spec.has(flag::conserved | flag::with_fluxes))
    throw std::logic_error(spec.name +
                           " is intensive, so it can neither be conserved nor have fluxes");
  if (spec.derive) spec.flags |= flag::on_demand;
  if (spec.has(flag::with_fluxes)) {
    add({.name = flux_prefix + spec.name,
         .centring = Centring::face,
         .components = spec.components,
         .flags = flag::flux | (spec.flags & flag::sparse),
         .unit = spec.unit + " cm/s"});
  }
  specs_.push_back(std::move(spec));
  return {size() - 1};
}

void Fields::provide(FieldSpec spec) {
  if (const std::optional<Field> known = find(spec.name)) {
    specs_[known->index].derive = std::move(spec.derive);
  } else {
    add(std::move(spec));
  }
}

void Fields::set_sparse_ids(int count, Field controller) {
  set_sparse_ids(std::vector(count, 1), controller);
}

void Fields::set_sparse_ids(const std::vector<int>& phases, Field controller) {
  group_of_.clear();
  for (int group = 0; group < std::ssize(phases); ++group)
    group_of_.insert(group_of_.end(), phases[group], group);
  controller_ = controller;
}

IdSet Fields::whole_groups(IdSet ids) const {
  if (group_of_.empty() || group_of_.back() + 1 == sparse_ids()) return ids;
  IdSet groups;
  for (const int id : ids) groups = groups | IdSet::only(group_of_[id]);
  for (int id = 0; id < sparse_ids(); ++id) {
    if (groups.has(group_of_[id])) ids = ids | IdSet::only(id);
  }
  return ids;
}

std::vector<Field> Fields::select(const std::function<bool(const FieldSpec&)>& wanted) const {
  std::vector<Field> chosen;
  for (int index = 0; index < size(); ++index) {
    if (wanted(specs_[index])) chosen.push_back({index});
  }
  return chosen;
}

std::vector<Field> Fields::with(unsigned any_of) const {
  return select([&](const FieldSpec& spec) { return spec.has(any_of); });
}

std::optional<Field> Fields::find(const std::string& name) const {
  const std::vector<Field> named = select([&](const FieldSpec& spec) { return spec.name == name; });
  return named.empty() ? std::nullopt : std::optional(named.front());
}

Field Fields::flux_of(Field field) const { return find(flux_prefix + (*this)[field].name).value(); }

std::string Fields::name(const Variable& variable) const {
  const FieldSpec& spec = (*this)[variable.field];
  return spec.has(flag::sparse) ? spec.name + "_" + std::to_string(group_of_[variable.id])
                                : spec.name;
}

std::vector<Variable> Fields::variables() const {
  std::vector<Variable> all;
  for (int index = 0; index < size(); ++index) {
    for (int id = 0; id < ids({index}); ++id) {
      if (id > 0 && group_of_[id] == group_of_[id - 1]) {
        ++all.back().phases;
      } else {
        all.push_back({{index}, id});
      }
    }
  }
  return all;
}

std::string dotted_name(const std::string& name) {
  using Spelling = std::pair<std::string, std::string>;
  for (const auto& [shorthand, dotted] : {Spelling{"ccbulk::", "c.c.bulk."},
                                          {"ccmat::", "c.c.mat."},
                                          {"cm::", "c.m."},
                                          {"ccrad::", "c.c.rad."},
                                          {"rmg::", "rmg."}}) {
    if (name.starts_with(shorthand)) return dotted + name.substr(shorthand.size());
  }
  return name;
}

}  // namespace tumult
