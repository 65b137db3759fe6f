#include <fmt/format.h>

#include "core/csv_row.hpp"
#include "core/job_files.hpp"
#include "core/model_file.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(SparseMatrix, AFewLongRowsTransposeAsAnyOthers) {
    SparseMatrix wide{.width = 20'001};
    for (const Index step : {3, 1, 5000, 4}) {
        for (Index column = step - 1; column < wide.width; column += step)
            wide.push(column, static_cast<float>(column + step));
        wide.end_row();
    }
    EXPECT_EQ(transpose(transpose(wide)), wide);
}

TEST(SparseMatrix, TransposesSelectsAndStacks) {
    const SparseMatrix matrix = sparse_of({{1, 0, 2}, {0, 0, 0}, {0, 3, 4}});
    EXPECT_EQ(transpose(matrix), sparse_of({{1, 0, 0}, {0, 0, 3}, {2, 0, 4}}));
    EXPECT_EQ(select_rows(matrix, std::vector<Index>{2, 2, 1}),
              sparse_of({{0, 3, 4}, {0, 3, 4}, {0, 0, 0}}));
    EXPECT_EQ(stack(std::vector{sparse_of({{5}}), SparseMatrix{}, matrix}),
              sparse_of({{5, 0, 0}, {1, 0, 2}, {0, 0, 0}, {0, 3, 4}}));
    EXPECT_EQ(dot(matrix.row(0), matrix.row(2)), 8);
}

TEST(SparseMatrix, TransposesInBands) {
    Random random(1);
    const SparseMatrix matrix = random_rows(20'000, 500, 12, random);
    EXPECT_EQ(transpose(transpose(matrix)), matrix);
}

TEST(StringSet, NumbersStringsInOrderOfArrivalAsItGrows) {
    StringSet set;
    for (Index i = 0; i < 1000; ++i) ASSERT_EQ(set.insert(std::to_string(i)), i);
    EXPECT_EQ(set.insert("7"), 7);
    EXPECT_EQ(set.find(""), no_index);
    EXPECT_EQ(StringSet(set.strings()).find("999"), 999);
}

TEST(Strings, ParseOnlyWholeFiniteNumbers) {
    EXPECT_EQ(parse_number("+1.5e2"), 150);
    for (const char* text : {"", "nan", "inf", "1e999", "1x", " 1", "+-1"})
        EXPECT_EQ(parse_number(text), std::nullopt) << text;
    EXPECT_EQ(parse_count("-1"), std::nullopt);
}

TEST(Strings, PrintableTextIsOneShortLine) {
    EXPECT_EQ(printable("a\n\x1B[2Jb"), "a  [2Jb");
    EXPECT_EQ(printable("añb", 2), "a...");
}

TEST(Json, RoundTripsAndRefusesTheWrongType) {
    const std::string text = R"({"a":[1,-2.5,true,null],"b":{"c":"é\n\""},"d":0.1})";
    EXPECT_EQ(Json::parse(text).dump(), text);
    EXPECT_EQ(Json(NAN).dump(), "null");
    EXPECT_THAT(error_of([&] { std::ignore = Json::parse(text)["a"].text(); }),
                HasSubstr("expected a string"));
    EXPECT_THAT(error_of([] { Json::parse(std::string(1'000'000, '[')); }),
                HasSubstr("nested more than 128"));
}

TEST(Json, RecordsAreFlattenedWithNumbersAsWritten) {
    JsonRecordParser parser;
    std::vector<std::string> fields;
    for (const auto& [path, value] :
         parser.parse(R"({"n":1.50,"a":{"b":["x",{"c":true},"y"]},"e":[],"z":null})")) {
        fields.push_back(fmt::format("{}={}", path, value));
    }
    EXPECT_THAT(fields, ElementsAre("n=1.50", "a.b=x", "a.b.c=true", "a.b=y", "e=", "z="));
}

TEST(Parallel, WhatIsMadeOnAllThreadsIsTakenInOrder) {
    for (const std::size_t count : {0, 1, 1000}) {
        std::array<Index, 3> made{};
        std::vector<Index> taken;
        make_in_order(
            count, made.size(), [&](std::size_t i) { made.at(i % made.size()) = i; },
            [&](std::size_t i) { taken.push_back(made.at(i % made.size())); });
        EXPECT_EQ(taken, sequence(count));
    }
}

TEST(CsvRow, TextStaysText) {
    std::string text;
    CsvRow(text)
        .text("=1+1")
        .text(" @x")
        .text("-1")
        .text("a,\"b\"")
        .text("-cmd|x")
        .number(0.25)
        .number(12345678)
        .end();
    EXPECT_EQ(text, "'=1+1,' @x,-1,\"a,\"\"b\"\"\",'-cmd|x,0.25,12345678\n");
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
    Workspace work;
    work.write("out", "earlier");
    OutputFile(work / "out").write("abandoned");
    EXPECT_THAT(work.files(), ElementsAre("out"));
    EXPECT_EQ(work.read("out"), "earlier");

    std::filesystem::create_symlink("out", work / "link");
    OutputFile file(work / "link");
    file.write_items(70'000, [](std::size_t i, std::string& text) {
        text += i % 10'000 == 0 ? std::to_string(i / 10'000) : "";
    });
    EXPECT_EQ(work.read("out"), "earlier");
    file.commit();
    EXPECT_EQ(work.read("out"), "0123456");
}

TEST(OutputFile, IsCheckedBeforeTheWork) {
    Workspace work;
    JobFiles files;
    files.reads(work.write("in", "x"));
    EXPECT_THAT(error_of([&] { files.writes(work / "." / "in"); }), HasSubstr("is also an input"));
    EXPECT_THAT(error_of([&] { const OutputFile file(work / "in" / "below"); }),
                HasSubstr("Not a directory"));
    EXPECT_THAT(error_of([&] { const OutputFile file(work / "."); }), HasSubstr("is a folder"));
    EXPECT_THAT(error_of([] { OutputFile("/dev/full").write("x"); }), HasSubstr("No space left"));
}

TEST(ModelFile, RoundTripsAndRefusesAnyChangeOrCut) {
    Workspace work;
    const SparseMatrix matrix = sparse_of({{1, 0}, {0, 2}});
    const StringList names{.bytes = "abc", .ends = {1, 3}};
    ModelWriter writer("test");
    writer.add("names", names);
    writer.add("matrix", matrix);
    const std::array<float, 1> not_a_number{NAN};
    writer.add("nan", not_a_number);
    writer.set("answer", 42);
    OutputFile file(work / "model");
    writer.write(file);
    file.commit();

    const ModelReader reader(work / "model");
    EXPECT_EQ(reader.matrix("matrix"), matrix);
    EXPECT_EQ(reader.strings("names"), names);
    EXPECT_EQ(reader.settings()["answer"].count(), 42);
    EXPECT_THAT(error_of([&] { std::ignore = reader.array<double>("matrix.values"); }),
                HasSubstr("damaged"));

    EXPECT_THAT(error_of([&] { std::ignore = reader.array<float>("nan"); }), HasSubstr("damaged"));

    const std::string bytes = work.read("model");
    const auto refusal = [&](std::string_view content) {
        return error_of([&] { const ModelReader bad(work.write("bad", content)); });
    };
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        std::string altered = bytes;
        altered[at] ^= 1;
        ASSERT_NE(refusal(altered), "") << at;
        ASSERT_NE(refusal(bytes.substr(0, at)), "") << at;
    }

    std::string later = bytes.substr(0, bytes.size() - 8);
    later.replace(later.find(R"("version":"1")"), 13, R"("version":"9")");
    const std::uint64_t checksum = hash_of(later);
    EXPECT_THAT(refusal(later.append(reinterpret_cast<const char*>(&checksum), 8)),
                HasSubstr("upgrade lexatlas"));
}

}  // namespace
}  // namespace lexatlas::test
