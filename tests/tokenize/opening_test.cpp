#include "tokenize/clean/opening.hpp"

#include <gmock/gmock.h>

namespace lexatlas::test {
namespace {

TEST(FirstSentence, ComesAfterWhatIsNoProse) {
    for (const std::string before :
         {"", ".. SPDX-License-Identifier: MIT\n\n.. _label:\n\n=====\n",
          "// SPDX-License-Identifier: MIT\n", "---\nlayout: post\ndate: 2020-01-01\n---\n## ",
          "<tool, garden> ", "(GH) ", "[solved] ", "<html>\n<p>",
          ":Author: Ann Marie van der Lee\r\n\r\n", "Copyright 2020 Ann Lee\n* ", "Hi all,\n\n",
          "From: ann@example.org\nSubject: Re: water\n\nBob wrote:\n> Why is that?\n\n"})
        EXPECT_EQ(from_first_sentence(before + "The hose leaks.\nWhy?"), "The hose leaks.\nWhy?")
            << before;
}

TEST(FirstSentence, IsTheStartOfPlainText) {
    for (const char* text :
         {"", "12345", "Error: disk full", "-5 degrees outside", "#garden is trending",
          "(or so they say) it rains", "Warning: the hose is about to burst\nRun.", "a[1] is null",
          "组图：花园\n水管", "Привет\nмир"})
        EXPECT_EQ(from_first_sentence(text), text);
}

TEST(Gist, IsOneLineOfProse) {
    EXPECT_EQ(
        gist_of("=====\nHoses\n=====\n\nThey  leak\nat <b>night</b> &amp; noon.\n\nAlways.", 80),
        "Hoses: They leak at night & noon. Always.");
    EXPECT_EQ(gist_of("From: ann\nSubject: Re: RE: A leak\n\nIt drips.", 80), "A leak");
    EXPECT_EQ(gist_of("One line\nand another\nand a third", 10), "One line and another");
}

}  // namespace
}  // namespace lexatlas::test
