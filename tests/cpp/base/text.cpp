#include "base/text.hpp"

#include <gtest/gtest.h>

namespace tumult {
namespace {

TEST(Text, Utf8IsKeptAndOtherBytesAreLatin1) {
  EXPECT_EQ(as_utf8("$é µ 水 😀"), "$é µ 水 😀");
  EXPECT_EQ(as_utf8("h\xE9lium \xB5"), "hélium µ");
  EXPECT_EQ(as_utf8("é\xE9"), "éé");
  EXPECT_EQ(as_utf8("\xC0\xAF"), "À¯");            // too long a form of /
  EXPECT_EQ(as_utf8("\xED\xA1\xA1"), "í¡¡");       // a surrogate
  EXPECT_EQ(as_utf8("\xF4\xA1\xA1\xA1"), "ô¡¡¡");  // beyond Unicode
  EXPECT_EQ(as_utf8("\xE6\xB0"), "æ°");            // cut short
}

}  // namespace
}  // namespace tumult
