#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/errors.hpp"
#include "deck/deck.hpp"

namespace tumult {

// The message of the InputError that the work throws; empty if it throws none.
template <class Work>
std::string refusal(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

inline std::string errors_of(const Findings& findings) {
  return refusal([&] { findings.throw_if_errors(); });
}

// Throws an InputError with every error of syntax.
inline Deck parsed(const std::string& text) {
  Deck deck;
  Findings findings;
  deck.parse(text, "a.rin", findings);
  findings.throw_if_errors();
  return deck;
}

}  // namespace tumult
