// A libFuzzer target for all that reads a deck. `make fuzz` runs it.
//
// An input is a deck; after a byte 0x01 come overrides, one a line, applied as on resuming it.
#include "deck/deck.hpp"

#include <algorithm>
#include <clocale>
#include <cstdint>
#include <cstdlib>

#include "base/errors.hpp"
#include "deck/reader.hpp"
#include "driver/clock.hpp"
#include "driver/packages.hpp"
#include "exec/array.hpp"
#include "io/output_spec.hpp"
#include "matter/wide_range/made_tables.hpp"

namespace tumult {
namespace {

// Messages reach terminals and Python, so they are UTF-8 without control characters.
void check_message(const std::string& message) {
  static const bool unicode = std::setlocale(LC_CTYPE, "C.UTF-8") != nullptr;
  require(unicode, "the locale C.UTF-8 is missing");
  require(std::mbstowcs(nullptr, message.c_str(), 0) != std::size_t(-1), "a message is not UTF-8");
  require(std::ranges::none_of(message, [](unsigned char c) { return c < ' ' && c != '\n'; }),
          "a message has a control character");
}

template <class... T>
void parse_as_each(const std::string& text) {
  const auto parse = [&](auto value) {
    try {
      parse_value(text, {}, value);
    } catch (const BadValue& expected) {
      check_message(expected.what());
    }
  };
  (parse(T{}), ...);
}

void check_round_trip(const Deck& deck) {
  Deck again;
  Findings findings;
  again.parse(deck.text(), "again", findings);
  require(!findings.has_errors() && again.text() == deck.text(), "a deck changes when written");
}

void check_mesh(const MeshSpec& spec) {
  require(spec.root_blocks() * spec.shape.cells == spec.cells, "blocks do not tile the mesh");
  require(spec.shape.layout(Centring::node).size > 0, "a block has no size");
  const Position width = spec.geometry({}).width;
  for (int axis = 0; axis < 3; ++axis) {
    require(width[axis] > 0 && std::isfinite(width[axis]), "a cell has no width");
  }
}

void read_all(std::string_view input) {
  const std::size_t mark = std::min(input.find('\1'), input.size());
  Findings findings;
  Deck before, deck;
  before.parse(input.substr(0, mark), "fuzz", findings);
  deck.overlay(before);
  for (std::string_view rest = input.substr(mark); !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n', 1), rest.size());
    deck.apply_override(std::string(rest.substr(1, end - 1)), findings);
    rest.remove_prefix(end);
  }
  if (!findings.has_errors()) check_round_trip(deck);
  for (const auto& [name, block] : deck.blocks()) {
    for (const auto& [key, entry] : block.entries) {
      parse_as_each<int, bool, std::vector<double>, std::vector<std::string>>(entry.value);
    }
  }

  Reader reader(deck, findings, "fuzz", mark < input.size() ? &before : nullptr);
  Registry registry(read_mesh_spec(reader));
  registry.made_tables = std::make_shared<MadeTables>(MadeTables{.may_make = false});
  if (!findings.has_errors()) check_mesh(registry.mesh_spec);
  register_packages(reader, registry);
  read_problem_id(reader);
  read_time_params(reader, registry);
  read_output_specs(reader, registry);
  reader.finish(input.size() % 2 == 0);
  for (const std::string& warning : findings.warnings()) check_message(warning);
  findings.throw_if_errors();
}

}  // namespace
}  // namespace tumult

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tumult::read_all({reinterpret_cast<const char*>(data), size});
  } catch (const tumult::InputError& error) {
    tumult::check_message(error.what());
  }
  return 0;
}
