// Reading the lines and the Fortran numbers of a table.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tumult {

struct TableFault : std::runtime_error {
  explicit TableFault(const std::string& message, int at_line = 0)
      : std::runtime_error(message), line(at_line) {}
  int line;
};

// Takes E, e or D before the exponent, or nothing before a signed one.
std::optional<double> fortran_number(std::string_view word);

std::vector<std::string_view> words_of(std::string_view line);

// The numbers of a line that holds nothing else; empty for any other line.
std::vector<double> plain_numbers(std::string_view line);

// A place in a text, always on a line that is not blank. It does not own the text.
class TableText {
 public:
  explicit TableText(std::string_view text) : rest_(text) { next(); }

  bool ended() const { return line_.empty(); }
  std::string_view line() const { return line_; }
  int line_number() const { return number_; }
  bool has(std::string_view words) const { return line_.find(words) != std::string_view::npos; }
  void next();

  // Moves on to a line for which found(*this) holds. A file's title has at most `most` lines.
  template <class Found>
  bool find_heading(const Found& found, int most = 200) {
    for (; !ended() && most > 0; next(), --most) {
      if (found(*this)) return true;
    }
    return false;
  }

  // From here on, `take` and `take_line` accept inf and nan as C, Fortran and Windows print them.
  void admit_non_finite() { admits_non_finite_ = true; }

  // Appends the numbers of this line, which stand between blanks or else in columns of `width`, and
  // moves on. Only the first `columns` characters count.
  void take_line(std::vector<double>& numbers, std::size_t width,
                 std::size_t columns = std::string_view::npos);

  // Exactly so many numbers, from whole lines. `what` names them in a message.
  std::vector<double> take(std::size_t count, std::size_t width, const std::string& what);

  // A size that a header gives.
  int count(double value, const std::string& what, int least = 1) const;
  void check_size(double values) const;

  [[noreturn]] void fail(const std::string& message) const { throw TableFault(message, number_); }

 private:
  std::string_view rest_, line_;
  int number_ = 0;
  bool has_line_end_ = true, admits_non_finite_ = false;
  std::size_t last_tail_ = 0;  // the length of the last number, from its point
};

}  // namespace tumult
