#include "driver/plan.hpp"

#include "base/errors.hpp"
#include "driver/console.hpp"
#include "driver/packages.hpp"

namespace tumult {
namespace {

struct RiotKeys {
  bool verbose;
};

const Schema<RiotKeys> schema{
    "riot",
    OnResume::may_change,
    {{"verbose",
      &RiotKeys::verbose,
      {.preset = "true", .help = "Describe the build and the mesh at the start."}}}};

Deck read_deck(const RunOptions& options, Findings& findings) {
  Deck deck;
  ranks::together([&] {
    if (!options.deck_file.empty())
      deck.parse(read_deck_file(options.deck_file), options.deck_file, findings);
    for (const auto& [block, key, value, file, line] : options.entries)
      deck.set(block, key, value, {file, line});
    for (const std::string& argument : options.overrides) deck.apply_override(argument, findings);
  });
  return deck;
}

std::optional<Checkpoint> find_checkpoint(const RunOptions& options, const Deck& deck,
                                          Findings& findings) {
  if (options.resume && !options.restart_file.empty())
    throw InputError("give -r or --resume, not both");
  if (!options.restart_file.empty()) return Checkpoint::open(options.restart_file);
  if (!options.resume) return std::nullopt;
  Findings reported_later;
  Reader reader(deck, reported_later, "");
  return Checkpoint::newest(options.directory, read_problem_id(reader), findings);
}

std::string source_name(const RunOptions& options) {
  if (!options.entries.empty()) return options.entries.front().file;
  return options.deck_file.empty() ? options.restart_file : options.deck_file;
}

}  // namespace

Plan make_plan(const RunOptions& options) {
  Findings findings;
  const Deck deck = read_deck(options, findings);
  Plan plan{find_checkpoint(options, deck, findings)};
  if (plan.checkpoint) plan.given = plan.checkpoint->deck;
  plan.given.overlay(deck);

  if (!plan.checkpoint) infer_coordinates(plan.given, findings);
  Reader reader(plan.given, findings, source_name(options),
                plan.checkpoint ? &plan.checkpoint->deck : nullptr);
  plan.registry = std::make_unique<Registry>(read_mesh_spec(reader));
  Registry& registry = *plan.registry;
  if (plan.checkpoint) registry.ledger = plan.checkpoint->ledger;
  if (plan.checkpoint) registry.arrays = plan.checkpoint->arrays;
  registry.load_class = options.load_class;
  register_packages(reader, registry, options.packages);
  registry.add_counter("retries", "driver", "steps redone with a shorter time step");
  plan.problem_id = read_problem_id(reader);
  plan.time = read_time_params(reader, registry);
  plan.outputs = read_output_specs(reader, registry);
  plan.verbose = reader.read(schema).verbose;
  double& lenient = registry.ledger["driver/lenient"];  // a checkpoint's deck may hold unknown keys
  if (options.lenient) lenient = 1;
  reader.finish(lenient != 0);
  plan.resolved = reader.resolved();

  for (const std::string& warning : findings.warnings()) {
    if (options.warn) warn(warning);
  }
  ranks::together([&] { findings.throw_if_errors(); });  // one node may lack a table
  return plan;
}

}  // namespace tumult
