// Reading a file of columns, by the rule in docs/decks.md.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "package/columns.hpp"

namespace tumult {

struct ColumnFile {
  std::string path;
  Columns columns;
  int names_line = 0;
  std::vector<int> row_lines;

  // The message, after the path and this line of the file.
  std::string about(int line, const std::string& message) const;
  // Throws an InputError at the first row where this column is below 0.
  void refuse_negative(int column, const std::string& what) const;
};

// These throw an InputError that names the line. A file has at most 64 MiB.

// Each column after the first has one of the `known` names, and no two have the same.
ColumnFile read_named_columns(const std::string& path, const std::vector<std::string>& known);

// The time and then so many energies, which are told apart by their order alone.
ColumnFile read_energy_columns(const std::string& path, int energies);

// A column of a file that may state its units.
struct Quantity {
  std::string name;
  std::map<std::string, double> units;  // their sizes; if there are none, its scale does not matter
  double usual = 1;                     // the size of the unit, if the file states none
  std::vector<std::string> symbols{};   // such as "(T)": in a heading, these name no unit
};

// A time, with the size in seconds of its usual unit.
Quantity time_in_units(double usual);

// Two columns, which are told apart by their order, and multiplied by the sizes of their units.
ColumnFile read_curve(const std::string& path, const std::array<Quantity, 2>& quantities);

}  // namespace tumult
