#pragma once

#include <regex>
#include <string>

namespace tumult {

// A user's regular expression, which can take neither much time nor much stack. Its calls throw an
// InputError if it is malformed or would.
class Pattern {
 public:
  explicit Pattern(std::string text);

  bool starts(const std::string& name) const;
  bool is_in(const std::string& name) const;

 private:
  bool search(const std::string& name, std::regex_constants::match_flag_type how) const;

  std::string text_;
  std::regex expression_;
};

}  // namespace tumult
