#include "deck/schema.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "deck/pattern.hpp"

namespace tumult {
namespace {

using Catalogue = std::map<std::string, std::map<std::string, KeyInfo>>;

Catalogue& catalogue() {
  static Catalogue blocks;
  return blocks;
}

std::string table_row(const KeyInfo& key) {
  const KeyRules& rules = key.rules;
  std::string preset = key.required ? "required" : "";
  if (rules.preset != nullptr && *rules.preset != '\0') preset = fmt::format("`{}`", rules.preset);
  std::string values = key.type;
  if (!rules.range.text().empty()) values += ", " + rules.range.text();
  if (!rules.choices.empty()) values = fmt::format("`{}`", fmt::join(rules.choices, "`, `"));
  return fmt::format("| `{}`{} | {} | {} | {} | {} |\n", key.name, rules.fixed ? " †" : "", values,
                     preset, rules.unit, rules.help);
}

}  // namespace

void detail::add_to_catalogue(const std::string& block, const KeyInfo& key) {
  catalogue()[block].try_emplace(key.name, key);
}

std::vector<std::string> declared_blocks() {
  std::vector<std::string> names;
  for (const auto& [name, keys] : catalogue()) names.push_back(name);
  return names;
}

std::vector<std::string> blocks_with_key(const std::string& key) {
  std::vector<std::string> names;
  for (const auto& [name, keys] : catalogue()) {
    if (keys.contains(key)) names.push_back(name);
  }
  return names;
}

std::string parameter_reference(const std::string& pattern) {
  const Pattern wanted(pattern);
  std::string text =
      "# Parameters\n\nWritten by `tumult-solve --parameters` from the declarations in the source. "
      "`N` stands for any number.\nA resumed run cannot change a key marked †.\n";
  for (const auto& [name, keys] : catalogue()) {
    if (!wanted.is_in(name)) continue;
    text += fmt::format(
        "\n## `<{}>`\n\n| Key | Values | Default | Unit | Meaning |\n|---|---|---|---|---|\n",
        name);
    for (const auto& [key_name, key] : keys) text += table_row(key);
  }
  return text;
}

}  // namespace tumult
