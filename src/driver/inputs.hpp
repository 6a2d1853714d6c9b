// The deck together with the files that it names, such as tables and scripts.
#pragma once

#include <cstdint>

#include "deck/deck.hpp"
#include "io/checkpoint.hpp"

namespace tumult {

// Throws an InputError that names the first difference, unless every rank has the root's deck and
// files. All ranks call it.
void require_same_inputs(const Deck& deck);

// A checksum of the deck, its files and this program, but not of when the run ends. It is 0 for a
// deck with Python classes, which may depend on anything.
std::uint32_t checksum_of_inputs(const Deck& deck);

// The files that these keys name. Only the root, which writes a checkpoint's header, gets them.
std::vector<InputFile> describe_files(const Deck& keys);

// Points the checkpoint's deck to where its files are now. A file has moved if `given` names it in
// another folder, or if it has kept its place relative to the checkpoint. All ranks call it.
void follow_moved_files(Checkpoint& checkpoint, const Deck& given, Findings& findings);

void warn_of_changed_files(const std::vector<InputFile>& before, const std::vector<InputFile>& now,
                           Findings& findings);

}  // namespace tumult
