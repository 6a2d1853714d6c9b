// The readers of each format. They throw a TableFault, to which read_table adds the file's name.
#pragma once

#include <cstdint>

#include "matter/tables/table.hpp"
#include "matter/tables/text.hpp"

namespace tumult {

// Each gives nothing if the text is not of its format.
std::optional<Table> read_ionmix(TableText text, const TableChoice& choice);
std::optional<Table> read_sesame(TableText text, const TableChoice& choice);
std::optional<Table> read_swift(TableText text, const TableChoice& choice);
std::optional<Table> read_tops(TableText text, const TableChoice& choice);

// These take an open HDF5 file.
Table read_sp5(std::int64_t file, const TableChoice& choice);
std::optional<Table> read_native(std::int64_t file);

inline constexpr double kelvin_per_ev = 11604.518;
inline constexpr double hertz_per_ev = 2.417989348e14;  // CODATA 2010, as for the group means

std::vector<double> scaled(std::vector<double> values, double factor);

// From [second][density] to [density][second], taking every `stride`th value.
std::vector<double> by_density(std::span<const double> values, const Sheet& sheet, double factor,
                               std::size_t stride = 1);

// The mean atomic mass and number of elements, given by their numbers, mixed in these shares.
void set_composition(Table& table, const std::vector<double>& elements,
                     const std::vector<double>& shares);

}  // namespace tumult
