// What a deck asks to be written.
#pragma once

#include "deck/reader.hpp"
#include "io/history.hpp"

namespace tumult {

struct OutputSpec {
  enum Kind { history, snapshot, checkpoint };  // in the order of writing

  Kind kind;
  std::string id;
  bool enabled = false;
  double interval = infinity;  // in time, unless `cycles` is above 0
  int cycles = 0;
  int first_number = 0, number_width = 5;
  bool final_label = true;
  SnapshotStyle snapshot_style{};
  HistoryStyle history_style{};
  std::vector<double> times{};  // further ones, ascending
  bool exact = false, analysis = false;

  const char* extension() const {
    return kind == history ? "hst" : kind == snapshot ? "phdf" : "rhdf";
  }
};

std::string read_problem_id(Reader& reader);

// In the order of writing. There is always a checkpoint, if only one that is not enabled.
std::vector<OutputSpec> read_output_specs(Reader& reader, const Registry& registry);

}  // namespace tumult
