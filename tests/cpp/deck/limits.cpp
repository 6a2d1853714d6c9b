#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "deck/values.hpp"
#include "support.hpp"

namespace tumult {
namespace {

std::string repeated(const std::string& piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

TEST(Limits, ListsMayBeMegabytesLongOnOneLineOrMany) {
  for (const char* item : {"0.123456789, ", "0.123456789, &\n"}) {
    std::vector<double> values;
    parse_value(parsed("<a>\nx = " + repeated(item, 400000) + "7").find("a", "x")->value, {},
                values);
    ASSERT_EQ(values.size(), 400001U);
    EXPECT_EQ(values[399999] + values.back(), 0.123456789 + 7);
  }
}

TEST(Limits, HoldExactlyAndAreNamed) {
  const auto check = [](const std::string& most, const std::string& more, const char* message) {
    EXPECT_EQ(refusal([&] { parsed(most); }), "");
    EXPECT_EQ(refusal([&] { parsed(most + more); }), message);
  };
  std::string blocks;
  for (std::size_t n = 0; n < Deck::most_blocks; ++n) blocks += fmt::format("<{}>\n", n);
  check(blocks, "<a>", "a.rin: a deck has at most 10000 blocks");
  check(std::string(Deck::most_lines, '\n'), "\n", "a.rin: a deck has at most 1000000 lines");
  check(std::string(Deck::most_bytes, '#'), "#", "a.rin: a deck has at most 64 MiB");
  const std::string name(Deck::longest_name, 'n');
  for (const std::string& more : {"<n" + name + ">", name + "n = 1"}) {
    check(fmt::format("<{0}>\n{0} = 1\n", name), more,
          "a.rin:3: the name of a block or key has at most 256 bytes");
  }
}

TEST(Limits, MessagesStayShort) {
  const std::string errors = refusal([] { parsed(repeated(std::string(5000, 'x') + "\n", 250)); });
  EXPECT_EQ(std::count(errors.begin(), errors.end(), '\n'), 100);
  EXPECT_TRUE(errors.ends_with("\nand 150 more errors"));
  EXPECT_LT(errors.size(), 25000U);
}

TEST(Files, AreReadWholeOrRefusedByName) {
  const std::string path = testing::TempDir() + "tumult_deck_" + std::to_string(getpid());
  const std::string text = repeated("x\r\n", 50000);
  std::ofstream(path, std::ios::binary) << text;
  EXPECT_EQ(read_deck_file(path), text);
  const auto failure = [&] { return refusal([&] { read_deck_file(path); }); };
  std::filesystem::resize_file(path, Deck::most_bytes + 1);
  EXPECT_EQ(failure(), path + ": a deck has at most 64 MiB");
  std::filesystem::remove(path);
  EXPECT_EQ(failure(), "cannot read " + path + ": No such file or directory");
  std::filesystem::create_directory(path);
  EXPECT_EQ(failure(), "cannot read " + path + ": Is a directory");
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace tumult
