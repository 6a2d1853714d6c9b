// The rows of a cooling curve: built in, or from a user's file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "physics/cooling/parcel.hpp"

namespace tumult {

using CoolingTable = std::vector<CoolingRow>;

CoolingTable solar_cooling_table();

// Throws an InputError that names the line.
CoolingTable read_cooling_table(const std::string& path, std::optional<bool> log_temperature);

// The same curve, with its first row at this temperature if that is higher.
CoolingTable from_temperature(CoolingTable table, double floor);

}  // namespace tumult
