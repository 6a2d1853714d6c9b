// An instance of a class in the user's Python deck, or anything else that gives values at points.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/vec3.hpp"

namespace tumult {

// Calls throw an InputError if the user's code fails. Only the main thread may make them.
struct UserClass {
  std::function<bool(const std::string& method)> has;
  // The values by point, then component.
  std::function<std::vector<double>(const std::string& method, std::span<const Position> points,
                                    int components)>
      call;
  // One value for each point of a side of the domain, at a time.
  std::function<std::vector<double>(const std::string& method, double time, const std::string& side,
                                    std::span<const Position> points)>
      call_on_side{};
};

struct ClassRequest {
  std::string file, name;
  std::map<std::string, std::string> attributes;
  std::vector<std::string> search_path;
  std::map<std::string, std::map<std::string, std::string>> materials;  // their keys, by block
};

class Reader;
std::vector<std::string> read_python_path(Reader& reader);
ClassRequest request_class(Reader& reader, const std::string& file, const std::string& name);

using ClassLoader = std::function<UserClass(const ClassRequest&)>;

}  // namespace tumult
