// A deck as the user gave it: blocks of keys whose values are still text.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tumult {

// Where something was written. Line 0 means that the source has no lines.
struct Place {
  std::string file;
  int line = 0;
};

// What is wrong with a deck, gathered so that all of it is reported at once.
class Findings {
 public:
  void error(const Place& place, const std::string& message);
  void warning(const Place& place, const std::string& message);

  bool has_errors() const { return errors_.count > 0; }
  std::vector<std::string> warnings() const { return warnings_.lines("warnings"); }
  void throw_if_errors() const;  // an InputError

 private:
  struct List {
    std::vector<std::string> shown;
    std::size_t count = 0;

    void add(const Place& place, const std::string& message);
    std::vector<std::string> lines(const char* kind) const;
  };
  List errors_, warnings_;
};

class Deck {
 public:
  static constexpr std::size_t most_bytes = std::size_t{64} << 20;
  static constexpr std::size_t most_lines = 1'000'000;
  static constexpr std::size_t most_blocks = 10'000;
  static constexpr std::size_t longest_name = 256;  // of a block or key

  struct Entry {
    std::string value;
    Place place;
  };
  struct Block {
    Place place;
    std::map<std::string, Entry> entries;
  };

  // Each lays its keys over those already present, and throws an InputError beyond a limit.
  void parse(std::string_view text, const std::string& file, Findings& findings);
  void apply_override(const std::string& argument, Findings& findings);
  void overlay(const Deck& other);

  // An empty key only opens the block. Throws an InputError for what `text` could not write.
  void set(const std::string& block, const std::string& key, const std::string& value,
           const Place& place);
  void erase(const std::string& block, const std::string& key);

  const std::map<std::string, Block>& blocks() const { return blocks_; }
  const Entry* find(const std::string& block, const std::string& key) const;

  // The deck in its own syntax, ending with <par_end>.
  std::string text() const;

 private:
  std::map<std::string, Block> blocks_;
};

// The bytes of a deck file. Throws an InputError if it cannot be read or is too large.
std::string read_deck_file(const std::string& path);

}  // namespace tumult
