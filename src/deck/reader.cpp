#include "deck/reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "deck/typography.hpp"

namespace tumult {
namespace {

// A name for a message: as it is, unless it has characters that need escaping.
std::string shown(const std::string& name) {
  const std::string escaped = in_quotes(name);
  return escaped == '"' + name + '"' ? name : escaped;
}

std::string about(const std::string& block, const std::string& key, const std::string& message) {
  return key.empty() ? fmt::format("<{}>: {}", shown(block), message)
                     : fmt::format("{}/{}: {}", shown(block), shown(key), message);
}

}  // namespace

Reader::Reader(const Deck& deck, Findings& findings, std::string source, const Deck* resumed)
    : deck_(deck),
      findings_(findings),
      source_(std::move(source)),
      resumed_(resumed),
      resolved_(deck) {}

void Reader::read_key(const std::string& block, const std::string& key, const KeyInfo& info,
                      const Assign& assign, const Assign& assign_before,
                      const std::function<bool()>& same) {
  known_[block].insert(key);
  const char* preset = info.rules.preset;
  if (preset != nullptr) assign(preset);
  const Deck::Entry* entry = deck_.find(block, key);
  if (entry == nullptr) {
    if (info.required) error(block, key, "is required");
    if (preset != nullptr && *preset != '\0') resolved_.set(block, key, preset, {});
    return;
  }
  if (info.rules.is_file) files_.set(block, key, entry->value, entry->place);
  try {
    assign(entry->value);
    if (has_unusual_space(entry->value))
      warning(block, key,
              "is taken as " + in_quotes(entry->value) + typography_advice(entry->value));
    if (resumed_ == nullptr || !info.rules.fixed) return;
    const Deck::Entry* old = resumed_->find(block, key);
    if (old != nullptr || preset != nullptr) assign_before(old != nullptr ? old->value : preset);
    if (same()) return;
    error(block, key,
          "cannot change when a run is resumed; the checkpoint has " +
              (old != nullptr ? in_quotes(old->value) : "no such key"));
  } catch (const BadValue& expected) {
    error(block, key,
          fmt::format("expected {}, found {}{}", expected.what(), in_quotes(entry->value),
                      typography_advice(entry->value)));
  }
}

bool Reader::is_on(const std::string& block, const char* key) const try {
  bool on = false;
  if (const Deck::Entry* entry = deck_.find(block, key)) parse_value(entry->value, {}, on);
  return on;
} catch (const BadValue&) {
  return false;
}

std::map<std::string, std::string> Reader::take_all(const std::string& block) {
  std::map<std::string, std::string> values;
  if (!has_block(block)) return values;
  skip(block);
  for (const auto& [key, entry] : deck_.blocks().at(block).entries) {
    values[key] = entry.value;
    if (const std::string advice = typography_advice(key + entry.value); !advice.empty())
      warning(block, key, "is taken as " + in_quotes(entry.value) + advice);
  }
  return values;
}

std::vector<std::string> Reader::blocks_starting_with(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const auto& [name, block] : deck_.blocks()) {
    if (name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

std::vector<Reader::Numbered> Reader::numbered_blocks(const std::string& prefix) const {
  std::vector<Numbered> blocks;
  for (const std::string& name : blocks_starting_with(prefix)) {
    int number = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + prefix.size(), end, number).ptr == end && number >= 0) {
      blocks.push_back({number, name});
    }
  }
  std::stable_sort(blocks.begin(), blocks.end(),
                   [](const Numbered& a, const Numbered& b) { return a.number < b.number; });
  return blocks;
}

Place Reader::place_of(const std::string& block, const std::string& key) const {
  if (const Deck::Entry* entry = deck_.find(block, key)) return entry->place;
  return has_block(block) ? deck_.blocks().at(block).place : Place{source_};
}

void Reader::error(const std::string& block, const std::string& key, const std::string& message) {
  faulty_.insert(block);
  findings_.error(place_of(block, key), about(block, key, message));
}

void Reader::warning(const std::string& block, const std::string& key, const std::string& message) {
  findings_.warning(place_of(block, key), about(block, key, message));
}

void Reader::ignore(const std::string& block, const std::vector<std::string>& keys,
                    const std::string& why) {
  for (const std::string& key : keys) {
    resolved_.erase(block, key);
    if (!has_key(block, key)) continue;
    known_[block].insert(key);
    warning(block, key, "ignored: " + why);
  }
}

void Reader::refuse(const std::string& block, const std::vector<std::string>& keys,
                    const std::string& why) {
  for (const std::string& key : keys) {
    if (!has_key(block, key)) continue;
    known_[block].insert(key);
    error(block, key, why);
  }
}

std::string Reader::advice(const std::string& block, const std::string& key) const {
  const std::set<std::string>& keys = known_.at(block);
  std::string text =
      "; the nearest valid key is " + shown(nearest_word(key, {keys.begin(), keys.end()}));
  const std::vector<std::string> homes = blocks_with_key(key);
  if (!homes.empty()) text += fmt::format(" ({} is a key of <{}>)", key, fmt::join(homes, ">, <"));
  return text + typography_advice(key);
}

void Reader::finish(bool lenient) {
  int advised = 0;  // only those that will be shown are worth the search
  constexpr int most_advised = 200;
  for (const auto& [name, block] : deck_.blocks()) {
    if (skipped_.contains(name)) continue;
    if (!known_.contains(name)) {
      const std::string near =
          ++advised > most_advised ? "" : nearest_word(name, declared_blocks());
      const bool typo = !near.empty() && near != name &&
                        edit_distance(name, near) <= std::min(3, static_cast<int>(name.size()) / 2);
      warning(name, "",
              "nothing uses this block" + (typo ? "; did you mean <" + near + ">?" : "") +
                  typography_advice(name));
      continue;
    }
    for (const auto& [key, entry] : block.entries) {
      if (known_.at(name).contains(key)) continue;
      const std::string message =
          "unknown key" + (++advised > most_advised ? "" : advice(name, key));
      if (lenient) {
        warning(name, key, message);
      } else {
        error(name, key, message);
      }
    }
  }
}

}  // namespace tumult
