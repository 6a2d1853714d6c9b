#include "package/user_class.hpp"

#include "deck/reader.hpp"

namespace tumult {
namespace {

struct PathKeys {
  std::vector<std::string> folders;
};

const Schema<PathKeys> path_schema{
    "riot",
    OnResume::may_change,
    {{"python_path",
      &PathKeys::folders,
      {.preset = "", .help = "Further folders in which to find the modules of classes."}}}};

}  // namespace

std::vector<std::string> read_python_path(Reader& reader) {
  return reader.read(path_schema).folders;
}

ClassRequest request_class(Reader& reader, const std::string& file, const std::string& name) {
  ClassRequest request{file, name, reader.take_all(name + "/params"), read_python_path(reader)};
  for (const auto& [title, block] : reader.deck().blocks()) {
    if (!reader.has_key(title, "eos") && !reader.has_key(title, "eos_type") &&
        !reader.has_key(title, "material"))
      continue;
    for (const auto& [key, entry] : block.entries) request.materials[title][key] = entry.value;
  }
  return request;
}

}  // namespace tumult
