// A region's state from a file that gives it along one coordinate.
#pragma once

#include <optional>

#include "deck/reader.hpp"
#include "package/user_class.hpp"

namespace tumult {

// Each column after the first acts as a method of that name would. Nothing if the block has no
// profile.
std::optional<UserClass> read_profile(Reader& reader, const std::string& block, bool needed);

}  // namespace tumult
