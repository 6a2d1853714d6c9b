#include "deck/reader.hpp"

#include "support.hpp"

namespace tumult {
namespace {

struct Oven {
  int trays;
  double heat;
  bool fan;
  std::vector<int> timers;
  std::optional<std::string> dish;
};

const Schema<Oven> oven_schema{
    "kitchen/oven",
    OnResume::may_change,
    {{"trays", &Oven::trays, {.range = {1, 4}, .fixed = true}},
     {"heat",
      &Oven::heat,
      {.preset = "450", .range = positive, .unit = "K", .help = "How hot.", .fixed = true}},
     {"fan", &Oven::fan, {.preset = "true"}},
     {"timers", &Oven::timers, {.preset = "5, 10"}},
     {"dish", &Oven::dish, {.choices = {"pie", "bread"}, .fixed = true}}}};

struct Reading {
  explicit Reading(const std::string& keys, const Deck* resumed = nullptr)
      : deck(parsed("<kitchen/oven>\n" + keys)),
        reader(deck, findings, "a.rin", resumed),
        oven(reader.read(oven_schema)) {}

  std::string errors(bool lenient = false) {
    reader.finish(lenient);
    return errors_of(findings);
  }

  Deck deck;
  Findings findings;
  Reader reader;
  Oven oven;
};

TEST(Reader, FillsInDefaults) {
  Reading reading("trays = 2.0\nfan = False");
  EXPECT_EQ(reading.errors(), "");
  EXPECT_TRUE(reading.oven.trays == 2 && reading.oven.heat == 450 && !reading.oven.fan &&
              !reading.oven.dish);
  EXPECT_EQ(reading.reader.resolved().text(),
            "<kitchen/oven>\nfan = False\nheat = 450\ntimers = 5, 10\ntrays = 2.0\n<par_end>\n");
}

TEST(Reader, NamesWhatCannotBeSeen) {
  for (const auto& [keys, cause] : {std::pair{"heat = 1500\t1", "without blanks or tabs"},
                                    {"timers = 1\t2", "commas separate a list"},
                                    {"heat = 1e\u22123", "typographic minus"},
                                    {"timers = 1, \u20132", "typographic minus"},
                                    {"heat =\u00A0300", "no-break"},
                                    {"\u00A0heat = 300", "no-break"}})
    EXPECT_NE(Reading(std::string("trays = 1\n") + keys).errors().find(cause), std::string::npos)
        << keys;
}

TEST(Reader, ReportsEveryErrorAndKeepsTheDefaults) {
  Reading reading("heat = 1,4\nfan = on\ntimers = 1, 2.5\ndish = soup\ntray = 2");
  EXPECT_EQ(reading.errors(), R"(a.rin:1: kitchen/oven/trays: is required
a.rin:2: kitchen/oven/heat: expected a number above 0 (one value, with a point for decimals), found "1,4"
a.rin:3: kitchen/oven/fan: expected true or false, found "on"
a.rin:4: kitchen/oven/timers: expected a whole number, found "1, 2.5"
a.rin:5: kitchen/oven/dish: expected pie or bread, found "soup"
a.rin:6: kitchen/oven/tray: unknown key; the nearest valid key is trays)");
  EXPECT_TRUE(reading.oven.heat == 450 && reading.oven.fan && !reading.oven.dish);
  EXPECT_EQ(reading.oven.timers, (std::vector{5, 10}));
}

TEST(Reader, NamesTheBlockOfAMisplacedKey) {
  EXPECT_TRUE(
      Reading("trays = 1\nnghost = 2").errors().ends_with("(nghost is a key of <parthenon/mesh>)"));
}

TEST(Reader, OnlyWarnsOfDeadKeysUnusedBlocksAndWhenLenient) {
  Reading reading("trays = 1\nlamp = 1\nHEAT = 3\n<kitchen/ovne>\nfan = 1\n<elsewhere entirely>");
  reading.reader.ignore("kitchen/oven", {"lamp", "absent"}, "there is none");
  EXPECT_EQ(reading.errors(true), "");
  EXPECT_EQ(reading.findings.warnings(),
            (std::vector<std::string>{
                "a.rin:3: kitchen/oven/lamp: ignored: there is none",
                "a.rin:7: <elsewhere entirely>: nothing uses this block",
                "a.rin:4: kitchen/oven/HEAT: unknown key; the nearest valid key is heat",
                "a.rin:5: <kitchen/ovne>: nothing uses this block; did you mean <kitchen/oven>?"}));
}

TEST(Reader, ReportsARefusedKeyOnceEvenWhenLenient) {
  Reading reading("trays = 1\ngrill = 1");
  for (int time = 0; time < 2; ++time) reading.reader.refuse("kitchen/oven", {"grill"}, "no grill");
  EXPECT_EQ(reading.errors(true), "a.rin:3: kitchen/oven/grill: no grill");
}

TEST(Reader, EscapesNamesOfAnyLength) {
  for (int length = 70; length < 90; ++length) {
    const std::string errors =
        Reading("trays = 1\n" + std::string(length, 'k') + "\xFF = 1").errors();
    EXPECT_TRUE(!errors.empty() && errors.find('\xFF') == std::string::npos) << length;
  }
}

TEST(Reader, OrdersNumberedBlocksAcrossGaps) {
  Reading reading("<pan10>\n<pan2>\n<pan>\n<pan3x>\n<pan-1>\n<pan0>\n<pan99999999999>");
  std::vector<int> numbers;
  for (const Reader::Numbered& pan : reading.reader.numbered_blocks("pan"))
    numbers.push_back(pan.number);
  EXPECT_EQ(numbers, (std::vector{0, 2, 10}));
}

TEST(Reader, AResumedRunKeepsTheValuesOfFixedKeys) {
  const Deck before = parsed("<kitchen/oven>\ntrays = 2");
  EXPECT_EQ(Reading("trays = 2.0\nheat = 4.5e2\nfan = false", &before).errors(), "");
  EXPECT_EQ(
      Reading("trays = 3\nheat = 451\ndish = pie", &before).errors(),
      R"(a.rin:2: kitchen/oven/trays: cannot change when a run is resumed; the checkpoint has "2"
a.rin:3: kitchen/oven/heat: cannot change when a run is resumed; the checkpoint has no such key
a.rin:4: kitchen/oven/dish: cannot change when a run is resumed; the checkpoint has no such key)");
}

TEST(Schema, EntersTheReference) {
  EXPECT_NE(parameter_reference().find("| `heat` † | real, above 0 | `450` | K | How hot. |"),
            std::string::npos);
}

}  // namespace
}  // namespace tumult
