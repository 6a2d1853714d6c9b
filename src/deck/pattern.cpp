#include "deck/pattern.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iterator>

#include "base/errors.hpp"
#include "deck/values.hpp"

namespace tumult {
namespace {

constexpr std::size_t longest = 200;
constexpr double most_repeats = 100;
constexpr int most_steps = 50'000;  // for one name
constexpr std::intptr_t most_stack = 1 << 20;

struct OutOfSteps {};

std::intptr_t stack_top() { return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0)); }

// The matcher recurses for every state that it passes, so its stack is limited too.
class Budget {
 public:
  void spend() {
    if (--steps_left_ == 0 || std::abs(stack_top() - stack_start_) > most_stack) throw OutOfSteps();
  }

 private:
  int steps_left_ = most_steps;
  std::intptr_t stack_start_ = stack_top();
};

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
  Cursor(const char* at, Budget& budget) : at_(at), budget_(&budget) {}
  Cursor(const Cursor&) = default;
  Cursor& operator=(const Cursor& other) {  // NOLINT(*-self-assignment): it owns nothing
    at_ = other.at_;
    budget_ = other.budget_;
    spend();
    return *this;
  }

  reference operator*() const { return *at_; }
  Cursor& operator++() { return ++at_, *this; }
  Cursor& operator--() { return --at_, *this; }
  Cursor operator++(int) { return {at_++, *budget_}; }
  Cursor operator--(int) { return {at_--, *budget_}; }
  bool operator==(const Cursor& other) const {
    spend();
    return at_ == other.at_;
  }

 private:
  void spend() const {
    if (budget_ != nullptr) budget_->spend();
  }

  const char* at_ = nullptr;
  Budget* budget_ = nullptr;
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
  Budget budget;
  return std::regex_search(Cursor(name.data(), budget), Cursor(name.data() + name.size(), budget),
                           expression_, how);
} catch (const OutOfSteps&) {
  throw InputError(in_quotes(text_) + " takes too long to match; write it with fewer * and +");
}

}  // namespace tumult
