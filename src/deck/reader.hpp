// Reads a deck through schemas, and keeps track of what is wrong with it and of what nothing read.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "deck/deck.hpp"
#include "deck/schema.hpp"

namespace tumult {

class Reader {
 public:
  // `resumed` is the deck in the checkpoint, if the run is resumed; `source` names the whole deck.
  Reader(const Deck& deck, Findings& findings, std::string source, const Deck* resumed = nullptr);

  // A value that is wrong is reported and leaves its default, or zero, in the result.
  template <class Params>
  Params read(const Schema<Params>& schema) {
    return read(schema, schema.block);
  }

  // The same from a named block, with `suffix` appended to every key.
  template <class Params>
  Params read(const Schema<Params>& schema, const std::string& block,
              const std::string& suffix = "") {
    Params params{}, before{};
    for (const Key<Params>& key : schema.keys) {
      read_key(
          block, key.info.name + suffix, key.info,
          [&](std::string_view text) { key.assign(params, text); },
          [&](std::string_view text) { key.assign(before, text); },
          [&] { return key.same(params, before); });
    }
    return params;
  }

  // A key that the reference manual leaves out, because it has only one permitted value.
  template <class Params>
  Params read_unlisted(const std::string& block, const Key<Params>& key) {
    Params params{};
    const auto assign = [&](std::string_view text) { key.assign(params, text); };
    read_key(block, key.info.name, key.info, assign, assign, [] { return true; });
    return params;
  }

  struct Numbered {
    int number;
    std::string block;
  };
  // The blocks named `prefix` and a number, in order of that number; gaps do not matter.
  std::vector<Numbered> numbered_blocks(const std::string& prefix) const;
  std::vector<std::string> blocks_starting_with(const std::string& prefix) const;

  bool has_block(const std::string& block) const { return deck_.blocks().contains(block); }
  bool has_key(const std::string& block, const std::string& key) const {
    return deck_.find(block, key) != nullptr;
  }

  // Whether the deck sets a switch that another package reads and reports on.
  bool is_on(const std::string& block, const char* key) const;

  // Whether the run is resumed from a deck that lacked this block.
  bool is_new(const std::string& block) const {
    return resumed_ != nullptr && !resumed_->blocks().contains(block);
  }

  bool resumed() const { return resumed_ != nullptr; }

  // The deck as given.
  const Deck& deck() const { return deck_; }

  // Every key of a block whose meaning is up to the user's own code.
  std::map<std::string, std::string> take_all(const std::string& block);

  // Whether a key of this block has been reported, so that checks between keys can keep quiet.
  bool has_errors_in(const std::string& block) const { return faulty_.contains(block); }

  // Reports on a key, or with an empty key on the block.
  void error(const std::string& block, const std::string& key, const std::string& message);
  void warning(const std::string& block, const std::string& key, const std::string& message);

  // Keys that RIOT's decks carry and that do nothing here: each that is present draws a warning.
  void ignore(const std::string& block, const std::vector<std::string>& keys,
              const std::string& why);

  // Keys of RIOT that ask for something absent: each that is present is an error.
  void refuse(const std::string& block, const std::vector<std::string>& keys,
              const std::string& why);

  // Passes over a block whose keys cannot be judged because of an error already reported.
  void skip(const std::string& block) { skipped_.insert(block); }

  // Reports the keys and blocks that nothing read. With `lenient`, unknown keys are warnings.
  void finish(bool lenient);

  // The deck with every default filled in, less the keys that are ignored.
  const Deck& resolved() const { return resolved_; }

  // The part of the deck whose keys name files.
  const Deck& files() const { return files_; }

 private:
  using Assign = std::function<void(std::string_view)>;
  void read_key(const std::string& block, const std::string& key, const KeyInfo& info,
                const Assign& assign, const Assign& assign_before,
                const std::function<bool()>& same);
  std::string advice(const std::string& block, const std::string& key) const;
  Place place_of(const std::string& block, const std::string& key) const;

  const Deck& deck_;
  Findings& findings_;
  std::string source_;
  const Deck* resumed_;
  Deck resolved_, files_;
  std::map<std::string, std::set<std::string>> known_;  // the keys asked for in each block
  std::set<std::string> faulty_, skipped_;
};

}  // namespace tumult
