#include "package/columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "deck/deck.hpp"
#include "deck/values.hpp"
#include "matter/models/grid.hpp"
#include "matter/tables/text.hpp"

namespace tumult {
namespace {

bool is_state_name(std::string_view word) { return word.starts_with("c_m_") || word == "velocity"; }

void add_row(Columns& columns, const std::vector<std::string_view>& words, const TableText& text) {
  if (columns.values.empty()) columns.values.resize(words.size());
  if (words.size() != columns.values.size())
    text.fail(fmt::format("expected {} columns, found {}", columns.values.size(), words.size()));
  for (std::size_t n = 0; n < words.size(); ++n) {
    const std::optional<double> value = fortran_number(words[n]);
    if (!value) text.fail("expected a number, found " + in_quotes(std::string(words[n])));
    if (n == 0 && !columns.values[0].empty() && *value <= columns.values[0].back())
      text.fail("the first column must rise");
    columns.values[n].push_back(*value);
  }
}

}  // namespace

int Columns::find(const std::string& name) const {
  const auto found = names.empty() ? names.end() : std::find(names.begin() + 1, names.end(), name);
  return found == names.end() ? -1 : static_cast<int>(found - names.begin());
}

double Columns::at(int column, double first) const {
  const std::vector<double>&x = values[0], &y = values[column];
  if (first <= x.front()) return y.front();
  if (first >= x.back()) return y.back();
  const std::size_t n = std::ranges::upper_bound(x, first) - x.begin();
  return between(y[n - 1], y[n], (first - x[n - 1]) / (x[n] - x[n - 1]));
}

double Columns::next_change(double first, double part) const {
  double next = infinity;
  for (int column = 1; column < std::ssize(values); ++column) {
    const std::vector<double>&x = values[0], &y = values[column];
    const double now = at(column, first), allowed = part * peaks[column];
    std::size_t n = std::ranges::upper_bound(x, first) - x.begin();
    while (n < x.size() && !(std::abs(y[n] - now) > allowed)) ++n;
    if (n == x.size()) continue;
    // A row that only rounding puts ahead would leave a sliver of a step.
    const bool ahead = x[n - 1] - first > 1e-6 * (x[n] - x[n - 1]);
    next = min(next, ahead ? x[n - 1] : between(first, x[n], allowed / std::abs(y[n] - now)));
  }
  return next;
}

Columns read_columns(const std::string& path) try {
  const std::string bytes = read_deck_file(path);
  if (bytes.find('\0') != bytes.npos)
    throw TableFault("it is not text; UTF-16 must be saved as UTF-8");
  Columns columns;
  for (TableText text(std::string_view(bytes).substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
       !text.ended(); text.next()) {
    const std::size_t hash = text.line().find('#');
    const bool comment =
        hash != std::string_view::npos && trimmed(text.line().substr(0, hash)).empty();
    std::string line(comment ? text.line().substr(hash + 1) : text.line().substr(0, hash));
    const bool ambiguous = line.find(',') != line.npos && line.find_first_of(";\t") != line.npos;
    std::ranges::replace_if(
        line, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
    const std::vector<std::string_view> words = words_of(line);
    if (words.empty() || (comment && !columns.values.empty())) continue;
    if (comment || (columns.values.empty() &&
                    std::ranges::any_of(words, [](auto word) { return !fortran_number(word); }) &&
                    !fortran_number(words[0]))) {
      // A line of units, or a title, does not displace the one that names the state.
      if (std::ranges::none_of(columns.names, is_state_name) ||
          std::ranges::any_of(words, is_state_name))
        columns.names.assign(words.begin(), words.end());
    } else if (ambiguous) {
      text.fail("commas stand beside other separators: write decimals with a point");
    } else {
      add_row(columns, words, text);
    }
  }
  if (columns.values.size() < 2) throw TableFault("expected rows of at least two numbers");
  if (columns.names.size() != columns.values.size()) columns.names.clear();
  for (const std::vector<double>& column : columns.values)
    columns.peaks.push_back(max(std::ranges::max(column), -std::ranges::min(column)));
  return columns;
} catch (const TableFault& fault) {
  throw InputError(fmt::format("{}{}: {}", path,
                               fault.line > 0 ? fmt::format(":{}", fault.line) : "", fault.what()));
}

}  // namespace tumult
