#include "programs/command_line.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <filesystem>

#include "base/errors.hpp"
#include "deck/schema.hpp"
#include "driver/console.hpp"

namespace tumult {
namespace {

constexpr int bad_input = 2, failed = 3;

void sort_words(const std::vector<std::string>& words, RunOptions& options) {
  for (const std::string& word : words) {
    std::error_code ignored;
    if (word.find('=') != std::string::npos && !std::filesystem::is_regular_file(word, ignored)) {
      options.overrides.push_back(word);
    } else if (options.deck_file.empty()) {
      options.deck_file = word;
    } else {
      throw InputError(
          fmt::format("'{}' is not an override (block/key=value), and '{}' is the deck", word,
                      options.deck_file));
    }
  }
  if (options.deck_file.empty() && options.restart_file.empty())
    throw InputError("nothing to run: give a deck, or a checkpoint to restart from");
  if (options.deck_file.ends_with(".py"))
    throw InputError("a Python deck needs the tumult command");
}

int solve(int argc, char** argv, const std::vector<Registration>& packages) {
  RunOptions options{.packages = packages};
  std::vector<std::string> words;
  std::string analysed, blocks;
  bool version = false;
  CLI::App app("Multi-material hydrodynamics on an adaptive mesh.", "tumult-solve");
  app.add_option("DECK", words, "A text deck, and any overrides as block/key=value");
  app.add_option("-i", options.deck_file, "The deck");
  app.add_option("-d", options.directory, "Write the output to this folder");
  app.add_option("-r", options.restart_file, "Restart from this checkpoint");
  app.add_flag("--resume", options.resume,
               "Continue from the newest checkpoint in the folder, if any");
  app.add_flag("--overwrite", options.overwrite,
               "Delete an earlier run's files, rather than move them to earlier/N");
  app.add_option("-t", options.wall_limit, "After hh:mm:ss, checkpoint and stop");
  app.add_option("-a", analysed, "Write this checkpoint's analysis outputs and stop");
  app.add_option("-w", options.watchdog, "Fail if a cycle takes more seconds than this")
      ->check(CLI::PositiveNumber);
  app.add_option("-m", options.layout_ranks,
                 "Print the layout of the mesh on so many ranks and stop")
      ->check(CLI::PositiveNumber);
  app.add_flag("--profile", options.profile, "At the end, print the time by phase and kernel");
  app.add_flag("--lenient", options.lenient, "Only warn of unknown keys");
  app.add_flag("-n,--check", options.check_only, "Check the deck and stop");
  const CLI::Option* parameters =
      app.add_option(
             "-p,--parameters", blocks,
             "List the keys of the blocks that match this regular expression, or of all, and stop")
          ->expected(0, 1);
  app.add_flag("-c,--version", version, "Describe this build and stop");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  options.analyse = !analysed.empty();
  if (options.analyse) options.restart_file = analysed;
  if (parameters->count() > 0) {
    fmt::print("{}", parameter_reference(blocks));
    return 0;
  }
  ranks::initialise();
  if (version) {
    say(describe_build());
  } else {
    sort_words(words, options);
    run(options);
  }
  return 0;
}

}  // namespace

int run_command_line(int argc, char** argv, const std::vector<Registration>& packages) {
  try {
    return solve(argc, argv, packages);
  } catch (const std::exception& error) {
    if (ranks::is_root()) std::fprintf(stderr, "tumult-solve: %s\n", error.what());
    return dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
  }
}

}  // namespace tumult
