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

inline const std::string history_title = "#  History data";

// How a file compares with the history that a run had written when it reached a cycle. It is not
// `longer` for the closing row of that very cycle.
enum class HistoryState { same, longer, unrelated };
HistoryState compare_history(const std::string& path, std::int64_t size, double checksum,
                             double cycle);

// All ranks call the rest.

// The file must be absent, or end as the run left it. Starts a new table unless the last one has
// the same columns.
void open_history(const HistoryStyle& style, const std::string& path, HistoryEnd end);

void append_history(Mesh& mesh, const RunState& run, const HistoryStyle& style,
                    const std::string& path, HistoryEnd end);

}  // namespace tumult
