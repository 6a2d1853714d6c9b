#include "deck/pattern.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "base/errors.hpp"
#include "deck/values.hpp"

namespace tumult {
namespace {

constexpr std::size_t longest = 200;
constexpr double most_repeats = 100;
constexpr int most_steps = 50'000;  // for one name

struct OutOfSteps {};

// A place in a name. The matcher backtracks, for exponential time at worst, and has no limit of its
// own. But it can go nowhere without copying or comparing places, so each of those spends a step.
class Cursor {
 public:
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  Cursor() = default;
  Cursor(const char* at, int& steps_left) : at_(at), steps_left_(&steps_left) {}
  Cursor(const Cursor&) = default;
  Cursor& operator=(const Cursor& other) {  // NOLINT(*-self-assignment): it owns nothing
    at_ = other.at_;
    steps_left_ = other.steps_left_;
    spend();
    return *this;
  }

  reference operator*() const { return *at_; }
  Cursor& operator++() { return ++at_, *this; }
  Cursor& operator--() { return --at_, *this; }
  Cursor operator++(int) { return {at_++, *steps_left_}; }
  Cursor operator--(int) { return {at_--, *steps_left_}; }
  bool operator==(const Cursor& other) const {
    spend();
    return at_ == other.at_;
  }

 private:
  void spend() const {
    if (steps_left_ != nullptr && --*steps_left_ == 0) throw OutOfSteps();
  }

  const char* at_ = nullptr;
  int* steps_left_ = nullptr;
};

// The product of the largest count in each pair of braces, which bounds how far they unfold.
double repeats_in(const std::string& text) {
  double product = 1;
  for (std::size_t at = text.find('{'); at != std::string::npos; at = text.find('{', at + 1)) {
    char* end = nullptr;
    const double least = std::strtod(&text[at + 1], &end);
    product *= std::max({1.0, least, *end == ',' ? std::strtod(end + 1, nullptr) : 0});
  }
  return product;
}

}  // namespace

Pattern::Pattern(std::string text) : text_(std::move(text)) {
  if (text_.size() > longest)
    throw InputError("a pattern has at most " + std::to_string(longest) + " characters");
  if (repeats_in(text_) > most_repeats)
    throw InputError(in_quotes(text_) +
                     " repeats too often: its counts in braces multiply to over " +
                     std::to_string(static_cast<int>(most_repeats)));
  try {
    expression_.assign(text_);
  } catch (const std::regex_error&) {
    throw InputError(in_quotes(text_) + " is neither a name nor a regular expression");
  }
}

bool Pattern::starts(const std::string& name) const {
  return search(name, std::regex_constants::match_continuous);
}

bool Pattern::is_in(const std::string& name) const {
  return search(name, std::regex_constants::match_default);
}

bool Pattern::search(const std::string& name, std::regex_constants::match_flag_type how) const try {
  int steps_left = most_steps;
  return std::regex_search(Cursor(name.data(), steps_left),
                           Cursor(name.data() + name.size(), steps_left), expression_, how);
} catch (const OutOfSteps&) {
  throw InputError(in_quotes(text_) + " takes too long to match; write it with fewer * and +");
}

}  // namespace tumult
