// A run's input, gathered and checked, before anything is allocated or written.
#pragma once

#include "driver/clock.hpp"
#include "driver/run.hpp"
#include "io/checkpoint.hpp"
#include "io/output_spec.hpp"

namespace tumult {

struct Plan {
  std::optional<Checkpoint> checkpoint;
  Deck given, resolved;
  std::unique_ptr<Registry> registry;  // packages point into it; its ledger is the checkpoint's
  std::string problem_id;
  TimeParams time;
  std::vector<OutputSpec> outputs;
  bool verbose;
};

// Prints the deck's warnings, and throws an InputError with all its errors.
Plan make_plan(const RunOptions& options);

}  // namespace tumult
