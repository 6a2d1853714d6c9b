#include "driver/repairs.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"

namespace tumult {
namespace {

constexpr double harmless = 1e-4;

std::string describe(const Repair& repair, double part, Mesh& mesh) {
  const std::string place = repair.place ? repair.place(mesh) : "";
  return fmt::format("{} ({}) has reached {:.2g}% of {}{}", repair.label, repair.meaning,
                     100 * part, repair.whole_name, place.empty() ? "" : ", as in " + place);
}

}  // namespace

void RepairWatch::check(Mesh& mesh) {
  for (std::size_t n = 0; n < states_.size(); ++n) {
    const Repair& repair = registry_.repairs[n];
    State& state = states_[n];
    const double amount = std::abs(registry_.ledger[repair.label]);
    if (!(amount > state.next_look)) continue;
    const double whole = std::abs(repair.whole(mesh)), part = amount / whole;
    if (part > repair.most)
      throw RunError(fmt::format("{}. To allow that, raise {}", describe(repair, part, mesh),
                                 repair.most_key));
    // All of a material may have left the mesh.
    if (part > harmless && whole > 0 && !std::exchange(state.said, true))
      registry_.notices.push_back(describe(repair, part, mesh));
    state.next_look =
        whole > 0 ? whole * (state.said ? repair.most : min(harmless, repair.most)) : 2 * amount;
  }
}

std::map<std::string, double> RepairWatch::that_matter(Mesh& mesh) const {
  std::map<std::string, double> parts;
  for (std::size_t n = 0; n < states_.size(); ++n) {
    const Repair& repair = registry_.repairs[n];
    if (states_[n].said)
      parts[repair.label] = std::abs(registry_.ledger[repair.label] / repair.whole(mesh));
  }
  return parts;
}

}  // namespace tumult
