#include "physics/common/state_layout.hpp"

#include <algorithm>
#include <stdexcept>

namespace tumult {

void StateLayout::declare(const StateVariable& variable, Value value, std::string label) {
  if (all_) throw std::logic_error("a variable of the fluid was declared in the build phase");
  declared_.push_back({variable, std::move(value), std::move(label)});
}

void StateLayout::complete() {
  std::vector<StateVariable> list(declared_.begin(), declared_.end());
  all_ = std::make_shared<const SharedList<StateVariable>>(list);
  std::erase_if(list, [](const StateVariable& variable) { return !variable.advected(); });
  advected_ = std::make_shared<const SharedList<StateVariable>>(list);
}

bool StateLayout::has_scalar(const std::string& label) const {
  return !label.empty() && std::ranges::count(declared_, label, &Declared::label) > 0;
}

bool StateLayout::has_scalars() const {
  return std::ranges::any_of(declared_, [](const Declared& each) { return !each.label.empty(); });
}

}  // namespace tumult
