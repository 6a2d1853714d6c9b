#include "driver/run.hpp"

#include "base/errors.hpp"
#include "driver/console.hpp"
#include "driver/simulation.hpp"
#include "mesh/ranks/interrupt.hpp"

namespace tumult {
namespace {

constexpr int most_layout_ranks = 1'000'000;

Summary carry_out(const RunOptions& options) {
  reset_peak_device_bytes();
  require_same_options(options);
  if (options.layout_ranks > most_layout_ranks)
    throw InputError("-m: at most a million ranks can be listed");
  Requests requests(options.wall_limit, options.directory, options.watchdog);
  std::optional<profile::Recording> recording;
  if (options.profile) recording.emplace();
  const bool runs = !options.check_only && options.layout_ranks <= 0 && !options.analyse;
  std::optional<Folder> folder;
  const Plan plan = [&] {
    const profile::Region timed(profile::Region::phase, "reading");
    Findings findings;
    const Deck deck = read_deck(options, findings);
    if (runs) folder.emplace(options);
    return make_plan(options, deck, findings);
  }();
  const Registry& registry = *plan.registry;
  if (options.check_only) {
    if (!options.quiet) {
      say("The deck is valid.\n" + describe_memory(registry.mesh_spec, registry.fields));
      for (const std::string& line : registry.descriptions) say(line);
    }
    const Int3 roots = registry.mesh_spec.root_blocks();
    const double bytes =
        Storage::block_bytes(registry.fields, registry.mesh_spec.shape, IdSet::only(0)) * roots.x *
        roots.y * roots.z;
    return {.stop_reason = "checked the deck",
            .peak_bytes = static_cast<std::int64_t>(min(bytes, 1e18))};
  }
  if (options.layout_ranks > 0) {
    const std::vector<Location> leaves =
        plan.checkpoint ? plan.checkpoint->leaves(registry.mesh_spec)
                        : initial_leaves(registry.mesh_spec, registry.fields, false);
    say(describe_layout(leaves, registry.mesh_spec, registry.fields, options.layout_ranks));
    if (registry.mesh_spec.refinement == Refinement::adaptive && !plan.checkpoint)
      say("Adaptive refinement will add to these blocks.");
    return {.stop_reason = "printed the layout", .blocks = static_cast<int>(leaves.size())};
  }
  if (!folder) return Simulation(plan, options).analyse();
  Summary summary = Simulation(plan, options).run(requests, *folder);
  if (recording) summary.profile = profile::Recording::entries();
  if (recording && !options.quiet) say(describe_profile(summary.profile));
  if (!options.quiet) say(describe_end(summary, registry));
  return summary;
}

}  // namespace

Summary run(const RunOptions& options) {
  std::optional<ranks::Membership> membership;
  try {
    membership.emplace(options.communicator);
    return carry_out(options);
  } catch (const interrupt::Interrupted&) {
    const char* reason = "interrupted during the set-up, with nothing written";
    if (!options.quiet) say(std::string("Stopped: ") + reason + ".");
    return {.stop_reason = reason};
  } catch (const InputError&) {
    throw;
  } catch (const RunError&) {
    throw;
  } catch (const std::exception& error) {  // the other ranks know nothing of it
    const std::string message =
        dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
    if (ranks::count() > 1) ranks::abort(message);
    throw RunError(message);
  }
}

std::map<std::string, std::string> build_info() {
  ranks::initialise();
  return {{"version", TUMULT_VERSION},
          {"backend", backend::name()},
          {"device", backend::device_name()},
          {"gpu", backend::shares_host_memory() ? "no" : "yes"},
          {"precision", sizeof(Real) == sizeof(double) ? "double" : "single"},
          {"mpi", ranks::has_mpi() ? "yes" : "no"},
          {"threads", std::to_string(backend::threads())}};
}

}  // namespace tumult
