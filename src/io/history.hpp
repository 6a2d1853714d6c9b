// History files: a table of totals that gains a row at a time.
#pragma once

#include "io/snapshot.hpp"

namespace tumult {

struct HistoryStyle {
  std::vector<HistoryColumn> columns;
  std::string number_format;  // for printf
};

// How far a run has written its history, as checkpoints remember it.
struct HistoryEnd {
  double &size, &checksum;
};

// All ranks call these.

// If the file starts as the run left it, drops the rows that were written after that. Otherwise
// starts a new table below whatever the file holds.
void open_history(const HistoryStyle& style, const std::string& path, HistoryEnd end);

void append_history(Mesh& mesh, const RunState& run, const HistoryStyle& style,
                    const std::string& path, HistoryEnd end);

}  // namespace tumult
