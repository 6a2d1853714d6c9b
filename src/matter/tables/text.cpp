#include "matter/tables/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.hpp"
#include "deck/values.hpp"
#include "matter/tables/table.hpp"

namespace tumult {
namespace {

constexpr std::string_view blanks = " \t\f";

std::optional<double> non_finite(std::string_view word) {
  const double sign = word.starts_with('-') ? -1 : 1;
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  if (word.size() > 16) return std::nullopt;
  const std::string text = in_lower_case(word);
  if (text == "inf" || text == "infinity" || text.starts_with("1.#inf")) return sign * infinity;
  if (text == "nan" || text == "nan(ind)" || text.starts_with("1.#"))
    return std::numeric_limits<double>::quiet_NaN();
  return std::nullopt;
}

std::optional<double> number_of(std::string_view word, bool finite) {
  const std::optional<double> number = fortran_number(word);
  return number || finite ? number : non_finite(word);
}

bool all_numbers(const std::vector<std::string_view>& words, std::vector<double>& numbers,
                 bool finite) {
  const std::size_t before = numbers.size();
  for (const std::string_view word : words) {
    const std::optional<double> number = number_of(word, finite);
    if (!number) {
      numbers.resize(before);
      return false;
    }
    numbers.push_back(*number);
  }
  return true;
}

}  // namespace

std::optional<double> fortran_number(std::string_view word) {
  if (word.empty() || word.size() > 40) return std::nullopt;
  std::string text;
  for (const char letter : word.substr(word[0] == '+' ? 1 : 0)) {
    const bool bare_exponent =
        (letter == '+' || letter == '-') && !text.empty() && text.back() != 'e';
    if (bare_exponent) text += 'e';
    text += letter == 'E' || letter == 'D' || letter == 'd' ? 'e' : letter;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  if (error == std::errc::result_out_of_range && text.find("e-") != std::string::npos) return 0;
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t first = 0; (first = line.find_first_not_of(blanks, first)) != line.npos;) {
    words.push_back(line.substr(first, line.find_first_of(blanks, first) - first));
    first += words.back().size();
  }
  return words;
}

std::vector<double> plain_numbers(std::string_view line) {
  std::vector<double> numbers;
  all_numbers(words_of(line), numbers, true);
  return numbers;
}

void TableText::next() {
  for (line_ = {}; line_.empty() && !rest_.empty(); ++number_) {
    const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
    line_ = {rest_.begin(), end};
    has_line_end_ = end != rest_.end();
    rest_.remove_prefix(line_.size());
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : has_line_end_ ? 1 : 0);
    line_ = line_.substr(0, line_.find_last_not_of(blanks) + 1);
  }
}

void TableText::take_line(std::vector<double>& numbers, std::size_t width, std::size_t columns) {
  const std::string_view used = line_.substr(0, columns);
  std::vector<std::string_view> words = words_of(used);
  const bool finite = !admits_non_finite_;
  const auto is_bad = [&](std::string_view word) { return !number_of(word, finite); };
  if (!all_numbers(words, numbers, finite)) {
    if (width > 0) words.clear();
    for (std::size_t first = 0; width > 0 && first < used.size(); first += width)
      words.push_back(trimmed(used.substr(first, width)));
    if (!all_numbers(words, numbers, finite)) {
      const std::string bad(*std::ranges::find_if(words, is_bad));
      fail(bad.starts_with('*')
               ? "a value was too large for its columns, and is lost: " + in_quotes(bad)
               : "expected a number, found " + in_quotes(bad));
    }
  }
  // A file that is cut inside its very last number still has the right count.
  for (const std::string_view word : words) {
    const std::size_t tail = word.size() - min(word.find('.'), word.size());
    if (!has_line_end_ && word.end() == line_.end() && tail < last_tail_ && !non_finite(word))
      fail(
          "the file is cut short: its last number has fewer digits than the one before, and no "
          "line end");
    last_tail_ = tail;
  }
  next();
}

std::vector<double> TableText::take(std::size_t count, std::size_t width, const std::string& what) {
  std::vector<double> numbers;
  while (numbers.size() < count) {
    if (ended())
      fail(fmt::format("the file is cut short: it has {} of the {} {}", numbers.size(), count,
                       what));
    const int line = number_;
    take_line(numbers, width);
    if (numbers.size() > count)
      throw TableFault(fmt::format("there are more than the {} {}", count, what), line);
  }
  return numbers;
}

int TableText::count(double value, const std::string& what, int least) const {
  if (value < least || value != std::floor(value))
    fail(fmt::format("{} cannot be {}", what, value));
  if (value > 4.0 * most_table_values) check_size(value);
  return static_cast<int>(value);
}

void TableText::check_size(double values) const {
  if (values > most_table_values)
    fail(fmt::format("a quantity has at most {} values, not {:.0f}", most_table_values, values));
}

}  // namespace tumult
