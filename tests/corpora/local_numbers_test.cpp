#include "corpora/tables/local_numbers.hpp"

#include <gmock/gmock.h>

#include "corpora/tables/series.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

TEST(LocalNumbers, MostCellsCanBeReadInOneWayOnly) {
    const std::vector<std::pair<std::string_view, double>> cells{
        {"1,234.5", 1234.5}, {"1.234,5", 1234.5},      {"1 234,5", 1234.5},
        {"1'234.5", 1234.5}, {"1\u202F234", 1234},     {"1.234.567", 1234567},
        {"0,125", 0.125},    {"1,23,456.5", 123456.5}, {"1234.567", 1234.567},
        {"−3,5", -3.5},      {"($1,200.50)", -1200.5}, {"-$5", -5},
        {"12,5 %", 0.125},   {"7,50\u00A0€", 7.5},     {"1,5E+03", 1500}};
    for (const auto& [cell, value] : cells) {
        EXPECT_EQ(parse_local_number(cell, '.'), value) << cell;
        EXPECT_EQ(parse_local_number(cell, ','), value) << cell;
    }
    for (const char* cell : {"", "-", "$", "1,2,3", "9.3.2024", "2024-03", "12 34", "inf", "--1"})
        EXPECT_FALSE(parse_local_number(cell)) << cell;
}

TEST(LocalNumbers, TheRestFollowTheirFileOrGetAWarning) {
    struct Case {
        std::string_view table;
        std::optional<char> given;
        double first;
        bool warns;
    };
    const auto cases = std::to_array<Case>({
        // NOLINTBEGIN(modernize-use-designated-initializers): a table.
        {"t;x\n1;15.051\n2;980\n", {}, 15051, true},
        {"t;x\n1;15.051\n2;980\n", '.', 15.051, false},
        {"t;x\n1;15.051\n2;15.5\n", {}, 15.051, false},
        {"t;x\n1;15.051\n2;1.015.500\n", {}, 15051, false},
        {"t;y;x\n1;0.5;15.051\n2;0.7;980\n", {}, 15.051, false},
        {"t;y;x\n1;0,5;15.051\n2;0,7;980\n", {}, 15051, false},
        {"t,x\n1,15.051\n2,980\n", {}, 15.051, false},
        {"t,x\n1,15.051\n2,980\n", ',', 15051, false},
        {"t,x\n1,\"15,051\"\n2,980\n", {}, 15051, true},
        {"x\n15.051\n15.052\n", {}, 15.051, false},
        // NOLINTEND(modernize-use-designated-initializers)
    });
    for (const auto& [table, given, first, warns] : cases) {
        Workspace work;
        Journal journal;
        const Input input{.paths = {work.write("series.csv", table)}, .decimal_mark = given};
        EXPECT_EQ(read_series({.table = input, .column = "x"}, journal).values.front(), first)
            << table;
        EXPECT_EQ(journal.warnings().size(), warns ? 1 : 0) << table;
    }
}

}  // namespace
}  // namespace lexatlas::test
