#include <random>

#include "support.hpp"

namespace tumult {
namespace {

std::string errors_in(const std::string& text) {
  return refusal([&] { parsed(text); });
}

TEST(Syntax, BlocksKeysCommentsAndContinuation) {
  const Deck deck = parsed(R"(# a comment
< a/b >  # another
x = 1
X = two words = one value
list = p, &  # goes on

       q&
       r
<empty>
<a/b>
x = 3
none =
<par_end>
not read)");
  EXPECT_EQ(deck.text(),
            "<a/b>\nX = two words = one value\nlist = p,qr\nnone = \nx = 3\n<empty>\n<par_end>\n");
  EXPECT_EQ(deck.find("a/b", "list")->place.line, 5);
  EXPECT_EQ(deck.find("a/b", "x")->place.line, 11);
  EXPECT_EQ(deck.find("A/b", "x"), nullptr);
}

TEST(Syntax, EveryEditorGivesTheSameDeck) {
  for (const char* text : {"<a>\n\nx = 1,&\n2\ny = é", "<a>\r\n\r\nx = 1,&\r\n2\r\ny = é\r\n",
                           "<a>\r\rx = 1,&\r2\ry = é\r", "\xEF\xBB\xBF<a>\n\nx = 1,&\n2\ny = é\n",
                           "\t<a>\t\n\t\n\tx\t=\t1,\t&\t\n\t2\ny = é\n",
                           "<a> # größe\n# Latin-1: \xE9\xFF\nx = 1,& # ρ\n2\ny = é\n"}) {
    const Deck deck = parsed(text);
    EXPECT_EQ(deck.text(), "<a>\nx = 1,2\ny = é\n<par_end>\n");
    EXPECT_EQ(deck.find("a", "y")->place.line, 5);
  }
  EXPECT_NE(errors_in(std::string("\xFF\xFE<\0a\0>\0", 8)).find("save it as UTF-8"),
            std::string::npos);
}

TEST(Syntax, AllErrorsComeAtOnceWithFileAndLine) {
  EXPECT_EQ(errors_in("x = 1\n<a\n<>\n<b> c\nwords\ny = 1 & 2\nz = &\n<c>\nw = &"),
            R"(a.rin:1: "x" comes before any <block>
a.rin:2: expected <name> alone on the line, found "<a"
a.rin:3: expected <name> alone on the line, found "<>"
a.rin:4: expected <name> alone on the line, found "<b> c"
a.rin:5: expected key = value, found "words" (a comment starts with #; a value goes on after &)
a.rin:6: only a comment may follow &
a.rin:8: the line before ends in &, but its value does not go on
a.rin:9: the line before ends in &, but its value does not go on)");
}

TEST(Syntax, AStrayAmpersandMovesNoKeyAndHidesNoEnd) {
  Deck deck;
  Findings findings;
  deck.parse("<a>\nx = 1 &\n<b>\ny = 2 &\n<par_end>\nz = 3", "a.rin", findings);
  EXPECT_EQ(deck.text(), "<a>\nx = 1\n<b>\ny = 2\n<par_end>\n");
}

TEST(Syntax, ATabIsABlank) {
  EXPECT_EQ(parsed("<\ta\t>\nx = 1500\t1\ny\t=\t1\t,\t2").text(),
            "<a>\nx = 1500 1\ny = 1 , 2\n<par_end>\n");
}

TEST(Syntax, AnAmpersandJoinsNoNumbersAndSwallowsNoKey) {
  for (const char* value : {"1500 &\n1", "1500&\n1", "1, 2 &\n# c\n3, 4", "1d3 &\n2 &\n, 3"})
    EXPECT_NE(errors_in(std::string("<a>\nx = ") + value).find("joins two numbers"),
              std::string::npos)
        << value;
  EXPECT_EQ(parsed("<a>\nx = 1 &\n, 2, &\n3\ny = run/1&\n2/n=3").text(),
            "<a>\nx = 1, 2,3\ny = run/12/n=3\n<par_end>\n");
  EXPECT_EQ(errors_in("<a>\nx = p, &\ndt = 1"),
            "a.rin:3: the line before ends in &, but its value does not go on");
}

TEST(Overrides, SplitAtTheLastSlashBeforeTheFirstEqualsSign) {
  Deck deck = parsed("<a/b>\nx = 1\ny = 2");
  Findings findings;
  for (const char* argument : {"a/b/x=c/d=e", " new / key = 5 "})
    deck.apply_override(argument, findings);
  EXPECT_EQ(errors_of(findings), "");
  EXPECT_EQ(deck.text(), "<a/b>\nx = c/d=e\ny = 2\n<new>\nkey = 5\n<par_end>\n");
}

TEST(Overrides, ThatNoDeckCouldHoldAreRefused) {
  for (const char* argument : {"a/x", "x=1/2", "/x=1", "a/=1", "a/x=1#2", "a/x=1&", "a/x=1\ny=2",
                               "a>/x=1", "a/<x=1", "par_end/x=1"}) {
    Deck deck;
    Findings findings;
    deck.apply_override(argument, findings);
    EXPECT_TRUE(errors_of(findings).starts_with("command line: ")) << argument;
    EXPECT_TRUE(deck.blocks().empty()) << argument;
  }
  EXPECT_THROW(Deck().set("a", "x", "1#2", {"a.py", 3}), InputError);
}

TEST(Syntax, AnyAcceptedDeckSurvivesBeingWrittenAndRead) {
  const std::vector<std::string> pieces{"a", "b",   "a/",  "x=",   "=",  "/",   " ",
                                        ",", "\t",  "\f",  "#",    "&",  "&\n", "<",
                                        ">", "\n<", ">\n", "\nk=", "\r", "é",   "par_end"};
  std::mt19937 random(1);
  const auto noise = [&] {
    std::string text;
    for (auto n = random() % 6; n > 0; --n) text += pieces[random() % pieces.size()];
    return text;
  };
  int accepted = 0;
  for (int trial = 0; trial < 50000; ++trial) {
    Deck deck;
    Findings findings;
    deck.parse("<a>\nx=" + noise() + "\n<" + noise() + ">\ny=1", "a.rin", findings);
    deck.apply_override(noise() + "/k" + noise() + "=1", findings);
    deck.apply_override("a/z=" + noise(), findings);
    if (findings.has_errors()) continue;
    ++accepted;
    ASSERT_EQ(parsed(deck.text()).text(), deck.text());
  }
  EXPECT_GT(accepted, 200);
}

}  // namespace
}  // namespace tumult
