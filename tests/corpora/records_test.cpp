#include <algorithm>

#include "tests/support/reading.hpp"

namespace lexatlas::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view clean_csv =
    "id,text,label\n007,\"Café, \"\"open\"\"\nlate\",food\nb,,sport\n";
constexpr std::string_view clean_jsonl =
    R"({"id":"007","text":"Café, \"open\"\nlate","label":"food"})"
    "\n"
    R"({"id":"b","text":null,"label":"sport"})"
    "\n";

auto is_clean() {
    return ElementsAre("007|café open late|food", "b||sport");
}

using Tables = Reads;

TEST_F(Tables, HoweverTheFileWasSaved) {
    work.write("clean.csv", clean_csv);
    work.write("clean.jsonl", clean_jsonl);
    for (const std::string extension : {".csv", ".jsonl"}) {
        for (const char* change :
             {"cat", R"(sed '1s/^/\xEF\xBB\xBF/')", "iconv -f utf-8 -t utf-16", R"(sed 's/$/\r/')",
              R"(tr '\n' '\r')", "head -c -1", "sed G", "gzip", "bzip2", "xz"}) {
            work.ok(
                fmt::format("{0} < clean{1} > saved{1}; cp saved{1} nameless", change, extension));
            EXPECT_THAT(read({"saved" + extension}), is_clean()) << change << extension;
            EXPECT_THAT(read({"nameless"}), is_clean()) << change << extension;
        }
    }
    work.ok("iconv -f utf-8 -t latin1 < clean.csv > latin.csv");
    EXPECT_THAT(read({"latin.csv"}, {.encoding = "latin1"}), is_clean());
}

TEST_F(Tables, TablesInOtherDialects) {
    for (const char* table :
         {"id;text;label\n007;\"Café; \"\"open\"\"\nlate\";food\nb;;sport\n",
          "id\ttext\tlabel\n007\t\"Café\t\"\"open\"\"\nlate\"\tfood\nb\t\tsport\n",
          "sep=|\nid|text|label\n007|Café, open late|food\nb||sport\n",
          "Reviews, as of May,,\n,,\nid,text,label\n007,Café open late,food\n,,\nb,,sport\n",
          ",ID, TEXT ,Label,,\n,007,Café open late, food ,,\n,b,,sport,,,\n",
          "label, id, text\nfood, 007, \"Café, open late\"\nsport, b\n"}) {
        EXPECT_THAT(read_content("a.csv", table), is_clean()) << table;
    }
    EXPECT_THAT(messages, HasSubstr(R"(text from "text", labels from "label", ids from "id")"));
    EXPECT_THAT(messages, HasSubstr("the missing cells of 1 short row"));
}

TEST_F(Tables, AHeaderOfAnotherShapeIsNoTitle) {
    for (const char* table : {"id,comment\n1,one,\n2,two,\n", "id,comment,,\n1,one\n2,two\n",
                              "Notes, by day, 2024\nid,comment\n1,one\n2,two\n"})
        EXPECT_THAT(read_content("a.csv", table), ElementsAre("1|one|", "2|two|")) << table;
    EXPECT_THAT(read_content("a.csv", ",comment\n0,one\n1,two\n", {.text_fields = {"2"}}),
                ElementsAre("1|one|", "2|two|"));
}

TEST_F(Tables, NoRowIsLostInSilence) {
    EXPECT_THAT(read_content("a.csv", "text\none\n\"\"\n\ntwo\n"),
                ElementsAre("1|one|", "2||", "3|two|"));
    EXPECT_THAT(
        refusal("a.csv", "\"open\" end,a\none,b\n", {.text_fields = {"1"}, .header = false}),
        HasSubstr("line 1: a quote"));
    EXPECT_THAT(read_content("a.jsonl", "{\"text\":\"one\"}\n{\"body\":\"two\"}\n"),
                ElementsAre("1|one|", "2||"));
    EXPECT_THAT(messages, HasSubstr("the text field is missing from 1 record"));
    EXPECT_THAT(read({"a.jsonl"}, {.where = {{"body", "three"}}}), ElementsAre());
    EXPECT_THAT(messages, HasSubstr("no document has the values that --where asks for"));
}

TEST_F(Tables, AFileWithNoExtensionIsATableIfItsRowsOrTheOptionsSaySo) {
    EXPECT_THAT(read_content("a", "Review, then send\nno comma\nnor here\n"),
                ElementsAre("1|review then send|", "2|no comma|", "3|nor here|"));
    work.write("b", "body;queue\none;x\n");
    EXPECT_THAT(read({"b"}, {.label_field = "queue"}), ElementsAre("1|one|x"));
    EXPECT_THAT(read({"b"}, {.text_fields = {"body"}}), ElementsAre("1|one|"));
    EXPECT_THAT(read({"b"}, {.text_fields = {"2"}, .header = false}),
                ElementsAre("1|queue|", "2|x|"));
}

TEST_F(Tables, JsonAsPythonWritesIt) {
    EXPECT_THAT(
        read_content(
            "a.jsonl",
            R"({"text": "cut \ud83d here \ud835\udc00 \\ud83d", "label": NaN, "x": -Infinity})"),
        ElementsAre("1|cut here a ud83d|"));
    EXPECT_THAT(refusal("b.jsonl", R"({"text": "\ude0é"})"), HasSubstr("broken JSON"));
}

TEST_F(Tables, BytesThatAnotherEncodingForbidsAreCounted) {
    EXPECT_THAT(read_content("a.txt", "one\ntwo \xE9 x\n", {.encoding = "ascii"}),
                ElementsAre("1|one|", "2|two x|"));
    EXPECT_THAT(messages, AllOf(HasSubstr("replaced 1 byte sequence"), HasSubstr("a.txt, line 2")));
}

TEST_F(Tables, TabsWithUnbalancedQuotesAreOneDocumentALine) {
    EXPECT_THAT(
        read_content("a.tsv",
                     "text\tlabel\n\"opens\ta\ncloses\"\tb\n\"Hi\" she said\tc\n\"never\td\n"),
        ElementsAre("1|opens|a", "2|closes|b", "3|hi she said|c", "4|never|d"));
}

TEST_F(Tables, SingleQuotesAreSuggestedAndRead) {
    const std::string table = "text,label\n'one, two',a\n";
    EXPECT_THAT(refusal("a.csv", table),
                AllOf(HasSubstr("a.csv, line 2: 3 fields where the table has 2"),
                      HasSubstr("--quote \"'\"")));
    EXPECT_THAT(read({"a.csv"}, {.quote = '\''}), ElementsAre("1|one two|a"));
}

TEST_F(Tables, TextThatSpillsIsKeptAndCounted) {
    EXPECT_THAT(read_content("a.csv", "label,text,,\na,one,two,three\nb,four,,\nc,five,six,\n"),
                ElementsAre("1|one two three|a", "2|four|b", "3|five six|c"));
    EXPECT_THAT(messages, HasSubstr("unnamed columns in 2 rows"));
}

TEST_F(Tables, ColumnsAreChosenByNameOrNumber) {
    EXPECT_THAT(refusal("a.csv", "Subject,Words,Queue\nhi,there,x\n"),
                HasSubstr(R"(among "Subject", "Words", "Queue"; choose with --text-field)"));
    EXPECT_THAT(
        read({"a.csv"},
             {.text_fields = {"subject", "2"}, .label_field = "Queue", .keep_fields = {"Words"}}),
        ElementsAre("1|hi there|x|there"));
    EXPECT_THAT(read({"a.csv"}, {.text_fields = {"2"}, .label_field = "3", .header = false}),
                ElementsAre("1|words|Queue", "2|there|x"));
}

TEST_F(Tables, SeveralInputsAreMatchedByNameAndRepeatedIdsWarn) {
    work.write("a.csv", "id,text,label\n1,one,x\n");
    work.write("b.csv", "label,text,id\ny,two,1\n");
    EXPECT_THAT(read({"a.csv", "b.csv"}), ElementsAre("1|one|x", "1|two|y"));
    EXPECT_THAT(messages, HasSubstr("warning: ids are repeated, such as \"1\""));
}

TEST_F(Tables, BadRecordsAreNamedOrSkippedAndCountedFarIntoAFile) {
    std::string table = "text,label\n";
    std::string lines;
    for (int row = 0; row < 60'000; ++row) {
        table += "\"two\r\nlines\",a\r\n";
        lines += "{\"text\":\"one line\"}\r\n";
    }
    EXPECT_THAT(refusal("a.csv", table + "x,y,z\n\"open,b\nlast,c\n"),
                HasSubstr("a.csv, line 120002: 3 fields"));
    EXPECT_EQ(read({"a.csv"}, {.skip_bad = true}).back(), "60003|last|c");
    EXPECT_THAT(messages, HasSubstr("skipped 2 bad records"));
    EXPECT_THAT(refusal("a.csv", table + "\"open,b\nlast,c\n"),
                HasSubstr("line 120002: a quote is left open"));
    EXPECT_THAT(refusal("a.jsonl", lines + "{\"text\":\n[1]\n{\"text\":\"last\"}"),
                HasSubstr("a.jsonl, line 60001: broken JSON"));
    EXPECT_EQ(read({"a.jsonl"}, {.skip_bad = true}).back(), "60003|last|");
}

TEST_F(Tables, JsonListsNestedFieldsAndSeveralLabels) {
    const std::string list =
        "[\n {\"post\": {\"body\": \"a } \\\" b\"},\n  \"tags\": [\"x\", 1.0]},\n {\"post\": "
        "{\"body\": \"c\"}, \"tags\": []}\n]\n";
    const Input fields{.text_fields = {"post.body"}, .label_field = "tags"};
    EXPECT_THAT(read_content("a.json", list, fields), ElementsAre("1|a b|x+1", "2|c|"));
    EXPECT_THAT(refusal("a.json", list.substr(0, list.size() - 8), fields),
                HasSubstr("a.json, line 4: broken JSON"));
    EXPECT_THAT(refusal("a.json", list.substr(0, list.size() - 2), fields),
                HasSubstr("the list is never closed"));
    EXPECT_THAT(read_content("a.csv", "text,labels\na,x | e\u0301\n", {.label_separator = '|'}),
                ElementsAre("1|a|x+é"));
}

TEST_F(Tables, LinesAndFastText) {
    EXPECT_THAT(read_content("a.txt", "one\u2028two\0three\n\nfour\n"s),
                ElementsAre("1|one two three|", "2|four|"));
    EXPECT_THAT(read_content("a.txt", "__label__a one __label__b\n__label__c\n"),
                ElementsAre("1|one|a+b", "2||c"));
}

TEST_F(Tables, BadBytesAreReplacedWithOneWarning) {
    EXPECT_THAT(read_content(
                    "a.jsonl",
                    "{\"text\":\"ok\"}\n{\"text\":\"caf\xE9 x\"}\n{\"text\":\"\xFF y \\udc00\"}\n"),
                ElementsAre("1|ok|", "2|caf x|", "3|y|"));
    EXPECT_THAT(messages, AllOf(HasSubstr("replaced 2 byte sequences"),
                                HasSubstr("a.jsonl, line 2"), HasSubstr("--encoding")));
}

TEST_F(Tables, WhereAndSampleSelectRows) {
    std::string table = "text,label,year\n";
    for (int row = 0; row < 3000; ++row)
        table += fmt::format("w,{},{}\n", "abc"[row % 3], 2020 + row % 2);
    const Input where{.keep_fields = {"label"},
                      .where = {{"year", "2021"}, {"label", "a"}, {"label", "b"}}};
    const Documents chosen = read_content("a.csv", table, where);
    ASSERT_EQ(chosen.size(), 1000);
    EXPECT_THAT(std::span(chosen).first(2), ElementsAre("2|w|b|b", "4|w|a|a"));

    const auto numbers = [&](std::uint64_t seed) {
        std::vector<int> ids;
        for (const std::string& document : read({"a.csv"}, {.sample = 600}, seed))
            ids.push_back(std::stoi(document));
        return ids;
    };
    const std::vector<int> sample = numbers(1);
    ASSERT_EQ(sample.size(), 600);
    EXPECT_TRUE(std::ranges::is_sorted(sample));
    EXPECT_NEAR(sample[300], 1500, 200);
    EXPECT_EQ(sample, numbers(1));
    EXPECT_NE(sample, numbers(2));
}

TEST_F(Tables, WhatCannotBeReadIsRefusedWithAWayOn) {
    EXPECT_THAT(refusal("a.xlsx", "PK"), HasSubstr("a.xlsx: is no spreadsheet"));
    EXPECT_THAT(refusal("a.ods", std::string("PK\0\0opendocument.spreadsheet", 28)),
                HasSubstr("a.ods: no text field"));
    EXPECT_THAT(refusal("a.npy", "\x93NUMPY\2\1\xFF\xFF\xFF\xFF{'descr': '<f4'"),
                HasSubstr("header is longer"));
    EXPECT_THAT(refusal("a.parquet", "PAR1"), HasSubstr("a.parquet: "));
    EXPECT_THAT(refusal("a.jsonl", "{\"text\":" + std::string(200, '[')),
                HasSubstr("nested more than 128"));
    work.ok(
        "seq 100000 | gzip > cut.txt.gz; truncate -s 50000 cut.txt.gz\n"
        "head -c 300M /dev/zero | tr '\\0' a | gzip -1 > long.txt.gz");
    EXPECT_THAT(error_of([&] { read({"cut.txt.gz"}); }),
                HasSubstr("cut.txt.gz: truncated or damaged before byte 50000"));
    EXPECT_THAT(error_of([&] { read({"long.txt.gz"}); }), HasSubstr("is longer than 256 MiB"));
}

TEST_F(Tables, ZstdAndItsExpansionLimit) {
    if (work.run("command -v zstd").status != 0) GTEST_SKIP() << "no zstd";
    work.write("a.csv", clean_csv);
    work.ok(
        "zstd -q a.csv; head -c 300M /dev/zero | tr '\\0' ' ' | fold -w 1000000 | zstd -q > "
        "blank.txt.zst");
    EXPECT_THAT(read({"a.csv.zst"}), is_clean());
    EXPECT_THAT(error_of([&] { read({"blank.txt.zst"}); }),
                HasSubstr("expands more than 1000 times"));
}

}  // namespace
}  // namespace lexatlas::test
