// Parameters, each declared once. Checking a deck and the reference manual derive from this.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <vector>

#include "deck/values.hpp"

namespace tumult {

struct KeyInfo {
  std::string name, type;
  KeyRules rules;
  bool required;
};

namespace detail {

inline std::string type_name(const double* /*type*/) { return "real"; }
inline std::string type_name(const int* /*type*/) { return "integer"; }
inline std::string type_name(const bool* /*type*/) { return "boolean"; }
inline std::string type_name(const std::string* /*type*/) { return "text"; }
template <class T>
std::string type_name(const std::vector<T>* /*type*/) {
  return type_name(static_cast<T*>(nullptr)) + " list";
}
template <class T>
std::string type_name(const std::optional<T>* /*type*/) {
  return type_name(static_cast<T*>(nullptr));
}

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

void add_to_catalogue(const std::string& block, const KeyInfo& key);

}  // namespace detail

// A key, and the member of the plain struct `Params` that receives it.
template <class Params>
struct Key {
  template <class T>
  Key(const char* name, T Params::*member, const KeyRules& rules)
      : info{name, detail::type_name(static_cast<T*>(nullptr)), rules,
             rules.preset == nullptr && !detail::is_optional<T>},
        assign([=](Params& params, std::string_view text) {
          parse_value(text, rules, params.*member);
        }),
        same([=](const Params& a, const Params& b) { return a.*member == b.*member; }) {}

  KeyInfo info;
  std::function<void(Params&, std::string_view)> assign;
  std::function<bool(const Params&, const Params&)> same;
};

enum class OnResume { may_change, fixed };

// The keys of a block. Define it at namespace scope, which enters it in the catalogue. A name
// that ends in N stands for numbered blocks.
template <class Params>
struct Schema {
  Schema(const char* block_name, OnResume on_resume, std::initializer_list<Key<Params>> declared)
      : block(block_name), keys(declared) {
    for (Key<Params>& key : keys) {
      key.info.rules.fixed = key.info.rules.fixed || on_resume == OnResume::fixed;
      detail::add_to_catalogue(block, key.info);
    }
  }

  std::string block;
  std::vector<Key<Params>> keys;
};

// For a schema whose one key turns a package on.
struct Switch {
  bool on;
};

// The names of all declared blocks, and of those that have this key.
std::vector<std::string> declared_blocks();
std::vector<std::string> blocks_with_key(const std::string& key);

// The keys of the blocks in whose names this regular expression is found, as Markdown.
std::string parameter_reference(const std::string& pattern = "");

}  // namespace tumult
