// Turning a deck's text into typed values.
#pragma once

#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tumult {

struct Interval {
  double low = -std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::max();
  bool above_low = false;  // whether `low` itself is left out

  bool holds(double value) const {
    return (above_low ? value > low : value >= low) && value <= high;
  }
  std::string text() const;  // empty if any finite number will do
};

constexpr Interval at_least(double low) { return {.low = low}; }
constexpr Interval above(double low) { return {.low = low, .above_low = true}; }
constexpr Interval or_infinite(Interval range) {
  return {range.low, std::numeric_limits<double>::infinity(), range.above_low};
}
inline constexpr Interval positive = above(0);

// All that is known of a key besides its name and type.
struct KeyRules {
  // The default, as a deck would write it. Without one the key is required, unless its type is a
  // std::optional.
  const char* preset = nullptr;
  Interval range{};
  std::vector<std::string> choices{};  // matched in any letter case
  const char* unit = "";
  const char* help = "";
  bool fixed = false;    // whether a resumed run must keep the value
  bool is_file = false;  // whether the value may be a path, which a resumed run is to follow
};

// Its message says what was expected.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each reads the whole text or throws a BadValue and leaves the value as it was.
void parse_value(std::string_view text, const KeyRules& rules, double& value);
void parse_value(std::string_view text, const KeyRules& rules, int& value);
void parse_value(std::string_view text, const KeyRules& rules, bool& value);
void parse_value(std::string_view text, const KeyRules& rules, std::string& value);

std::vector<std::string_view> list_items(std::string_view text);

template <class T>
void parse_value(std::string_view text, const KeyRules& rules, std::vector<T>& values) {
  std::vector<T> parsed;
  for (const std::string_view item : list_items(text)) {
    T value{};
    parse_value(item, rules, value);
    parsed.push_back(std::move(value));
  }
  values = std::move(parsed);
}

template <class T>
void parse_value(std::string_view text, const KeyRules& rules, std::optional<T>& value) {
  T parsed{};
  parse_value(text, rules, parsed);
  value = parsed;
}

std::string_view trimmed(std::string_view text);

// Text for a message: in quotes, shortened, with unprintable characters escaped.
std::string in_quotes(const std::string& text);

// The candidate that takes the fewest edits to reach; empty if there is none.
std::string nearest_word(const std::string& word, const std::vector<std::string>& candidates);
int edit_distance(std::string_view a, std::string_view b);

}  // namespace tumult
