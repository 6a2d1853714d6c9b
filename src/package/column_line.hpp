// One line of a file of columns: its fields, and what kind of line it is.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tumult {

struct ColumnLine {
  // A spreadsheet's error value, such as #N/A, is a field and starts no comment.
  ColumnLine(std::string_view whole, int line_number);

  // An empty cell between commas or semicolons is an empty field, unless it ends the line.
  std::vector<std::string_view> fields() const;
  // The fields, less what stands in brackets. A name may hold blanks if the line has other
  // separators.
  std::vector<std::string> names(std::size_t columns) const;

  // All that the line says of each of two columns, brackets included; nothing, if it is a title.
  std::vector<std::string_view> two_headings() const;
  // The runs of letters, with u for the sign of micro. A name such as timePs has two.
  std::vector<std::string> words() const;

  // These two also count the numbers that cannot be read: NaN, #N/A, or one with a stray character.
  bool begins_with_number() const;
  std::size_t count_numbers() const;

  std::size_t count_brackets() const;
  bool has_decimal_commas() const;
  bool is_underline() const;
  bool is_units() const;
  // The first unit that is known not to be CGS, in a line of units, in brackets or at the end of a
  // name; or empty.
  std::string foreign_unit() const;

  std::string_view text;  // before the comment; or the comment, if the line has nothing else
  int number;
  bool is_comment = false;
};

std::optional<double> column_number(std::string_view field);

}  // namespace tumult
