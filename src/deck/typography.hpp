// Characters from word processors and web pages that look like those of a keyboard.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace tumult {

inline bool has_any_of(std::string_view text, std::initializer_list<std::string_view> signs) {
  return std::ranges::any_of(signs, [&](std::string_view s) { return text.find(s) != text.npos; });
}

inline bool has_unusual_space(std::string_view text) {
  return has_any_of(text, {"\u00A0", "\u2002", "\u2003", "\u2007", "\u2009", "\u200B", "\u202F",
                           "\u3000", "\uFEFF"});
}

// The end of a message about this text. It is empty if the text has no such character.
inline const char* typography_advice(std::string_view text) {
  if (has_unusual_space(text)) return "; it has a no-break or invisible space: type a plain one";
  if (has_any_of(text, {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"}))
    return "; it has a typographic minus or dash: type a plain -";
  return "";
}

}  // namespace tumult
