// SESAME's numbered records, on cards or behind keywords; and SWIFT's tables, which derive from it.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "deck/values.hpp"
#include "matter/tables/formats.hpp"

namespace tumult {
namespace {

constexpr double cgs_per_gpa = 1e10;  // and for MJ/kg

struct Record {
  int material, type;
  double words;
};

// A card's header starts with 0 or 1, the material, the record and its length, the last three in
// six columns each.
std::optional<Record> card_header(std::string_view line) {
  std::vector<std::string_view> words = words_of(line);
  if (words.size() >= 3 && words[2].size() > 8) words.insert(words.begin() + 3, words[2].substr(3));
  if (words.size() < 4 || (words[0] != "0" && words[0] != "1")) return std::nullopt;
  if (words[2].size() > 8) words[2] = words[2].substr(0, 3);
  std::vector<double> fields;
  for (const std::string_view word : {words[1], words[2], words[3]}) {
    if (word.size() > 9 || word.find_first_not_of("0123456789") != word.npos) return std::nullopt;
    fields.push_back(fortran_number(word).value_or(0));
  }
  if (fields[1] < 100 || fields[1] > 999) return std::nullopt;
  return Record{static_cast<int>(fields[0]), static_cast<int>(fields[1]), fields[2]};
}

double after_keyword(const TableText& text, std::string_view keyword) {
  const std::size_t sign = text.line().find('=', text.line().find(keyword));
  const auto words = words_of(sign == std::string_view::npos ? "" : text.line().substr(sign + 1));
  const std::optional<double> value = words.empty() ? std::nullopt : fortran_number(words[0]);
  if (!value) text.fail(fmt::format("expected {} = and a number", keyword));
  return *value;
}

bool is_keyword_header(const TableText& text) {
  return text.has("NWDS") && (text.has("INDEX") || text.has("RECORD"));
}

// Five flags follow the last value of a card, and may touch it.
std::vector<double> take_cards(TableText& text, std::size_t count, const std::string& what) {
  std::vector<double> numbers;
  const std::size_t point = text.line().find('.');
  const std::size_t width =
      text.line().find_first_not_of("0123456789", point + 1) - point > 12 ? 22 : 15;
  while (numbers.size() < count) {
    const std::size_t wanted = numbers.size() + min<std::size_t>(5, count - numbers.size());
    if (text.ended() || card_header(text.line()))
      text.fail(fmt::format("the record is cut short: it has {} of the {} {}", numbers.size(),
                            count, what));
    const std::size_t columns = (wanted - numbers.size()) * width;
    if (text.line().size() < columns)
      text.fail(fmt::format("the line is cut short: its values take {} columns", columns));
    const TableText here = text;
    text.take_line(numbers, width, columns);
    if (numbers.size() != wanted) here.fail(fmt::format("expected values in columns of {}", width));
  }
  return numbers;
}

void add_record(Table& table, int type, const std::vector<double>& words, const TableText& header) {
  if (type == 201 && words.size() >= 3) {
    table.constants = {{"mean_atomic_number", words[0]},
                       {"mean_atomic_mass", words[1]},
                       {"normal_density", words[2]}};
  }
  if (type != 301 && type != 303 && type != 304) return;
  if (words.size() < 2) header.fail("the record has no sizes");
  const std::size_t densities = header.count(words[0], "the number of densities"),
                    temperatures = header.count(words[1], "the number of temperatures");
  const std::size_t start = 2 + densities + temperatures, points = densities * temperatures;
  if (words.size() != start + 2 * points && words.size() != start + 3 * points) {
    header.fail(fmt::format("{} words do not make a table of {} densities and {} temperatures",
                            words.size(), densities, temperatures));
  }
  const std::span<const double> all(words), density = all.subspan(2, densities),
                                            second = all.subspan(2 + densities, temperatures);
  Sheet sheet{{{density.begin(), density.end()}}, {{second.begin(), second.end()}}};
  sheet.values["pressure"] = by_density(all.subspan(start), sheet, cgs_per_gpa);
  sheet.values["energy"] = by_density(all.subspan(start + points), sheet, cgs_per_gpa);
  table.sheets[type == 301 ? "total" : type == 303 ? "ions" : "electrons"] = std::move(sheet);
}

// Without a record 303, the ions are the total less the electrons.
void derive_ions(Table& table) {
  const auto total = table.sheets.find("total"), electrons = table.sheets.find("electrons");
  if (table.sheets.size() != 2 || total == table.sheets.end() || electrons == table.sheets.end() ||
      !total->second.has_grid_of(electrons->second))
    return;
  for (auto& [name, values] : (table.sheets["ions"] = total->second).values) {
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] -= electrons->second.values.at(name)[n];
  }
}

}  // namespace

std::optional<Table> read_sesame(TableText text, const TableChoice& choice) {
  const auto is_header = [](const TableText& at) {
    return is_keyword_header(at) || card_header(at.line());
  };
  if (!text.find_heading(is_header)) return std::nullopt;
  const bool cards = !is_keyword_header(text);
  Table table{cards ? "SESAME cards" : "SESAME text"};
  std::set<int> materials;
  for (Record record{}; !text.ended();) {
    if (cards && words_of(text.line())[0] == "2") break;
    if (!is_header(text))
      text.fail("expected the header of a record, found " + in_quotes(std::string(text.line())));
    const TableText header = text;
    if (cards) {
      record = card_header(text.line()).value_or(record);
    } else {
      const bool index = text.has("INDEX");
      (index ? record.material : record.type) =
          text.count(after_keyword(text, index ? "MATID" : "TYPE"), "an id", 0);
      record = {record.material, index ? 0 : record.type, after_keyword(text, "NWDS")};
    }
    materials.insert(record.material);
    text.next();
    if (record.type / 100 == 1) {
      text.find_heading(is_header, INT32_MAX);  // free text
      continue;
    }
    const std::size_t count = header.count(record.words, "the number of words", 0);
    const std::string what =
        record.type == 0 ? "words of the index" : fmt::format("words of record {}", record.type);
    const std::vector<double> words =
        cards ? take_cards(text, count, what) : text.take(count, 16, what);
    if (record.material == choice.id.value_or(record.material))
      add_record(table, record.type, words, header);
  }
  if (choice.id ? !materials.contains(*choice.id) : materials.size() > 1)
    throw TableFault(
        fmt::format("choose a material by its id, from {}", fmt::join(materials, ", ")));
  if (table.sheets.empty()) text.fail("the file ends before any record 301, 303 or 304");
  derive_ions(table);
  table.name = std::to_string(choice.id.value_or(*materials.begin()));
  return table;
}

// After the comments come a date, which older files lack, and the two sizes.
std::optional<Table> read_swift(TableText text, const TableChoice& /*choice*/) {
  Table table{"SWIFT"};
  if (const std::size_t at = text.line().find("Material "); at != std::string_view::npos)
    table.name = trimmed(text.line().substr(at + 9));
  const auto is_sizes = [](TableText at) {
    const std::vector<double> sizes = plain_numbers(at.line());
    at.next();
    return sizes.size() == 2 && sizes[0] > 1 && sizes[0] == std::floor(sizes[0]) &&
           fortran_number(at.ended() ? "" : words_of(at.line())[0]);
  };
  if (!text.find_heading(is_sizes)) return std::nullopt;
  const std::vector<double> sizes = plain_numbers(text.line());
  text.check_size(sizes[0] * sizes[1]);
  const int densities = text.count(sizes[0], "the number of densities"),
            temperatures = text.count(sizes[1], "the number of temperatures");
  text.next();
  Sheet& sheet = table.sheets["total"];
  sheet.density.nodes = scaled(text.take(densities, 0, "densities"), 1e-3);
  sheet.second.nodes = text.take(temperatures, 0, "temperatures");
  const std::vector<double> rows =
      text.take(4 * sheet.points(), 0, "values that the sizes call for");
  if (!text.ended()) text.fail("there are more rows than the sizes call for");
  std::size_t column = 0;
  for (const auto& [name, factor] :
       {std::pair{"energy", 1e4}, {"pressure", 10}, {"sound_speed", 100}, {"entropy", 1e4}})
    sheet.values[name] = by_density(std::span(rows).subspan(column++), sheet, factor, 4);
  return table;
}

}  // namespace tumult
