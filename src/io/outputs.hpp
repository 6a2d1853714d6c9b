// Decides which files are due, names them and writes them. Its counters live in the ledger, so a
// resumed run goes on as if it had never stopped. All ranks make these calls together.
#pragma once

#include "io/output_spec.hpp"

namespace tumult {

class Outputs {
 public:
  // The directory must exist, and hold no files of these names but the run's own.
  Outputs(std::vector<OutputSpec> specs, const std::string& directory,
          const std::string& problem_id, double start_time, Ledger& ledger);

  void write_due(Mesh& mesh, const RunState& run);

  // The next time after this one on which a step must land.
  double next_exact_time(double time) const;

  std::vector<std::string> analysis_paths(std::int64_t cycle) const;

  // These leave the counters alone.
  void write_analysis(Mesh& mesh, const RunState& run);
  void write_now(Mesh& mesh, const RunState& run);  // all but history
  void write_final(Mesh& mesh, const RunState& run, bool with_checkpoint);

  // A final checkpoint, even if none is enabled. Returns its path.
  std::string write_last_checkpoint(Mesh& mesh, const RunState& run);

  // STEM.record.txt, which says how the run was made.
  void write_record(const std::string& text) const;

  const std::string& stem() const { return stem_; }
  const std::vector<std::string>& files() const { return files_; }

 private:
  double& counter(const OutputSpec& spec, const char* name);
  double next_time(const OutputSpec& spec, double time) const;
  bool is_due(const OutputSpec& spec, const RunState& run);
  std::string number_label(const OutputSpec& spec);
  std::string final_label(const OutputSpec& spec);
  std::string path(const OutputSpec& spec, const std::string& label = "") const;
  void write(const OutputSpec& spec, Mesh& mesh, const RunState& run, const std::string& label);

  std::vector<OutputSpec> specs_;
  std::string stem_;
  double start_time_;
  Ledger& ledger_;
  std::vector<std::string> files_;
};

}  // namespace tumult
