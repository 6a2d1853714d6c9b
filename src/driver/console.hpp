// What a run prints. Only the root rank does.
#pragma once

#include "driver/run.hpp"
#include "package/registry.hpp"

namespace tumult {

void say(const std::string& line);
void warn(const std::string& line);

std::string describe_build();
std::string describe_levels(const Mesh& mesh);
std::string describe_profile(std::vector<profile::Entry> entries);
std::string describe_memory(const MeshSpec& spec, const Fields& fields);
std::string describe_layout(const std::vector<Location>& leaves, const MeshSpec& spec,
                            const Fields& fields, int ranks);
std::string describe_end(const Summary& summary, const Registry& registry);

}  // namespace tumult
