#include "package/column_line.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "deck/typography.hpp"
#include "deck/values.hpp"
#include "matter/tables/text.hpp"

namespace tumult {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view any_separator = ",;\t ", cell_separator = ",;\t";

// Lists of words, each between blanks and in lower case.
constexpr std::string_view missing_values = " nan inf infinity na n/a null ";
constexpr std::string_view spreadsheet_errors =
    " #n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #error! ";
constexpr std::string_view cgs_units =
    " cm cc ml g gm s sec seconds k kelvin erg ergs dyn dyne dynes ba barye none fraction "
    "dimensionless ";
constexpr std::string_view other_units =
    " m mm um nm km micron microns ft kg mg ms us ns ps fs min h pa kpa mpa gpa tpa bar kbar mbar "
    "atm torr psi ev kev mev j kj mj joule joules w c degc sh shakes jerk jerks ";
constexpr std::string_view ambiguous_suffixes = " c h w min ";

bool lists(std::string_view list, std::string_view word) {
  return list.find(' ' + in_lower_case(word) + ' ') != npos;
}

bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }

Cells split(std::string_view text, std::string_view separators) {
  Cells fields;
  for (bool cell_is_empty = true; !(text = trimmed(text)).empty();) {
    const bool ends_cell = text[0] == ',' || text[0] == ';', quoted = text[0] == '"';
    if (ends_cell && cell_is_empty) fields.emplace_back();
    cell_is_empty = ends_cell;
    if (ends_cell || quoted) text.remove_prefix(1);
    if (ends_cell) continue;
    const std::size_t end = std::min(text.find_first_of(quoted ? "\"" : separators), text.size());
    fields.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + (quoted ? 1 : 0), text.size()));
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

// Those of other languages, such as #NV and #N/D, have no small letter, and only numbers follow
// them. So it is with the #### of a cell that is too narrow.
bool starts_with_spreadsheet_error(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(",;\t \""));
  if (lists(spreadsheet_errors, word)) return true;
  const std::string_view name = word.substr(std::min(word.find_first_not_of('#'), word.size()));
  const Cells rest = split(text.substr(word.size()), any_separator);
  const auto is_number = [](std::string_view field) { return column_number(field).has_value(); };
  const bool is_narrow_cell =
      name.empty() && word.size() > 3 && std::ranges::any_of(rest, is_number);
  const bool is_error =
      name.size() > 1 && !is_number(name) &&
      std::ranges::none_of(name, [](unsigned char c) { return std::islower(c); }) &&
      std::ranges::any_of(name, [](unsigned char c) { return std::isupper(c) || c > 127; });
  return (is_narrow_cell || is_error) && !rest.empty() &&
         std::ranges::all_of(rest, [&](std::string_view field) {
           return field.empty() || field.starts_with('#') || is_number(field);
         });
}

bool starts_with_digits(std::string_view field) {
  const std::size_t first = field.find_first_not_of("+-.('");
  return first != npos && is_digit(field[first]);
}

bool is_missing_value(std::string_view field) {
  return field.starts_with('#') ||
         lists(missing_values, field.substr(field.starts_with('-') ? 1 : 0));
}

// A typographic minus or space then hides no number.
std::string only_ascii(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c > 127; }, ' ');
  return plain;
}

// A scale, as in "1e6 K", makes another unit.
bool has_scale(std::string_view unit) {
  return starts_with_digits(unit) && unit != "1" && !unit.starts_with("1/");
}

std::vector<std::string> words_in(std::string_view text) {
  std::string letters(text);
  std::ranges::replace_if(
      letters, [](unsigned char c) { return !std::isalpha(c); }, ' ');
  const Cells words = words_of(letters);
  return {words.begin(), words.end()};
}

bool is_foreign(std::string_view unit) {
  return has_scale(unit) || has_any_of(unit, {"\u00B5", "\u03BC"}) ||
         std::ranges::any_of(words_in(unit),
                             [](const std::string& word) { return lists(other_units, word); });
}

struct Bracketed {
  std::string outside;
  Cells inside;
};

Bracketed take_brackets(std::string_view text) {
  Bracketed parts;
  std::size_t depth = 0, start = 0;
  for (std::size_t n = 0; n < text.size(); ++n) {
    if (text[n] == '(' || text[n] == '[') {
      if (depth++ == 0) start = n + 1;
    } else if (depth == 0) {
      parts.outside += text[n];
    } else if ((text[n] == ')' || text[n] == ']') && --depth == 0) {
      parts.inside.push_back(text.substr(start, n - start));
    }
  }
  return parts;
}

}  // namespace

ColumnLine::ColumnLine(std::string_view whole, int line_number) : text(whole), number(line_number) {
  const std::size_t hash = whole.find('#');
  if (hash == npos || starts_with_spreadsheet_error(whole.substr(hash))) return;
  text = whole.substr(0, hash);
  is_comment = fields().empty();
  if (!is_comment) return;
  text = whole.substr(std::min(whole.find_first_not_of('#', hash), whole.size()));
  text = text.substr(0, text.find('#'));
  if (in_lower_case(trimmed(text)).starts_with("units:")) text.remove_prefix(text.find(':') + 1);
}

Cells ColumnLine::fields() const { return split(text, any_separator); }

std::vector<std::string> ColumnLine::names(std::size_t columns) const {
  const std::string bare = take_brackets(text).outside;
  Cells found = split(bare, any_separator);
  if (found.size() > columns && trimmed(bare).find_first_of(cell_separator) != npos)
    found = split(bare, cell_separator);
  return {found.begin(), found.end()};
}

Cells ColumnLine::two_headings() const {
  if (const Cells cells = split(text, cell_separator); cells.size() == 2) return cells;
  const std::vector<std::string> found = names(2);
  if (found.size() != 2) return fields().size() == 2 && found.empty() ? fields() : Cells{};
  const std::size_t second = text.rfind(' ' + found[1]);
  return second == npos ? Cells{} : Cells{text.substr(0, second), text.substr(second)};
}

std::vector<std::string> ColumnLine::words() const {
  std::string plain(text);
  for (const std::string_view micro : {"\u00B5", "\u03BC"}) {
    for (std::size_t at = 0; (at = plain.find(micro, at)) != npos;)
      plain.replace(at, micro.size(), " u");
  }
  const auto small = [&](std::size_t n) {
    return std::islower(static_cast<unsigned char>(plain[n])) != 0;
  };
  std::string spaced;
  for (std::size_t n = 0; n < plain.size(); ++n) {
    const bool in_kev = n > 1 && plain.compare(n - 2, 3, "keV") == 0;
    if (n > 1 && !small(n) && small(n - 1) && small(n - 2) && !in_kev) spaced += ' ';
    spaced += plain[n];
  }
  return words_in(spaced);
}

bool ColumnLine::begins_with_number() const {
  const std::string plain = only_ascii(text);
  for (const std::string_view field : split(plain, any_separator)) {
    if (!field.empty()) return column_number(field) || is_missing_value(field);
  }
  return false;
}

std::size_t ColumnLine::count_numbers() const {
  const std::string plain = only_ascii(text);
  return std::ranges::count_if(split(plain, any_separator), [](std::string_view field) {
    return starts_with_digits(field) || is_missing_value(field);
  });
}

// A comma stands between two digits, and somewhere else another separator stands alone.
bool ColumnLine::has_decimal_commas() const {
  const std::string_view row = trimmed(text);
  bool comma = false, other = false;
  for (std::size_t first = 0; (first = row.find_first_of(any_separator, first)) != npos;) {
    const std::string_view gap =
        row.substr(first, row.find_first_not_of(any_separator, first) - first);
    const std::size_t end = first + gap.size();
    comma = comma || (gap == "," && first > 0 && end < row.size() && is_digit(row[first - 1]) &&
                      is_digit(row[end]));
    other = other || gap.find(',') == npos;
    first = end;
  }
  return comma && other;
}

bool ColumnLine::is_underline() const {
  return has_any_of(text, {"--", "=="}) && text.find_first_not_of("-=+,;\t ") == npos;
}

bool ColumnLine::is_units() const {
  const std::vector<std::string> words = words_in(text);
  return !words.empty() && std::ranges::none_of(fields(), has_scale) &&
         std::ranges::all_of(words, [](const std::string& word) {
           return lists(cgs_units, word) || lists(other_units, word);
         });
}

std::size_t ColumnLine::count_brackets() const { return take_brackets(text).inside.size(); }

std::string ColumnLine::foreign_unit() const {
  Cells units = is_units() ? fields() : take_brackets(text).inside;
  for (const std::string_view name : fields()) {  // as in x_mm and t/ns
    const std::string_view suffix = name.substr(name.find_last_of("_/") + 1);
    if (suffix != name && lists(other_units, suffix) && !lists(ambiguous_suffixes, suffix))
      units.push_back(suffix);
  }
  const auto found = std::ranges::find_if(units, is_foreign);
  return found == units.end() ? "" : std::string(*found);
}

// Fortran leaves out an exponent's letter only after a point, so "5-10" is no number.
std::optional<double> column_number(std::string_view field) {
  if (field.find_first_of("+-", 1) != npos && field.find_first_of(".eEdD") == npos)
    return std::nullopt;
  return fortran_number(field);
}

}  // namespace tumult
