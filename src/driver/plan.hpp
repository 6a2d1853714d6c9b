// A run's input, gathered and checked, before anything is allocated or written.
#pragma once

#include "driver/clock.hpp"
#include "driver/run.hpp"
#include "io/checkpoint.hpp"
#include "io/output_spec.hpp"

namespace tumult {

struct Plan {
  std::optional<Checkpoint> checkpoint;
  bool takes_back = false;  // the checkpoint is that of a run in earlier/N, which is to return
  Identity identity;
  Deck given, resolved;
  std::unique_ptr<Registry> registry;  // packages point into it; its ledger is the checkpoint's
  std::string problem_id;
  TimeParams time;
  std::vector<OutputSpec> outputs;
  bool verbose;
};

// What the options give, which must be the same on every rank.
Deck read_deck(const RunOptions& options, Findings& findings);

// Prints the deck's warnings, and throws an InputError with all its errors.
Plan make_plan(const RunOptions& options, const Deck& deck, Findings& findings);

}  // namespace tumult
