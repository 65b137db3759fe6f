#include "core/dates.hpp"

#include <gmock/gmock.h>

namespace lexatlas {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<std::string> read(std::initializer_list<std::string_view> cells) {
    StringList column;
    for (const std::string_view cell : cells) column.push_back(cell);
    std::vector<std::string> shown;
    for (const std::optional<Time>& time : parse_times(column))
        shown.push_back(time ? format_time(*time, "%F %T") : "");
    return shown;
}

TEST(Dates, AreReadInTheirUsualSpellings) {
    EXPECT_THAT(read({"2024-03-09", " 2024/3/9 ", "9.3.2024", "09.03.24", "3/9/2024", "3/9/24",
                      "9 March 2024", "Mar 9, 2024", "09-Mar-24", "20240309"}),
                Each("2024-03-09 00:00:00"));
    EXPECT_THAT(read({"2024-03-09T14:30:00Z", "2024-03-09 14:30", "2024-03-09T15:30:00.250+01:00",
                      "3/9/2024 2:30 PM", "9.3.2024, 14:30", "Sat, 9 Mar 2024 09:30:00 -0500 (EST)",
                      "2024-03-09 14:30:00 UTC", "1709994600", "1709994600000"}),
                Each("2024-03-09 14:30:00"));
    EXPECT_THAT(read({"1749-02", "Feb 1749", "1749"}),
                ElementsAre("1749-02-01 00:00:00", "1749-02-01 00:00:00", "1749-01-01 00:00:00"));
    EXPECT_THAT(read({"", "soon", "2023-02-30", "2024-13-01", "12", "2024-03-09 later"}), Each(""));
}

TEST(Dates, AreReadAsFormsAndTrackersSpellThem) {
    EXPECT_THAT(read({"09/Mar/24 2:30 PM", "2024/03/09 3:30:00 PM GMT+1",
                      "2024/03/09 9:30:00 am EST", "2024/03/09 8:00:00 p.m. UTC+5:30",
                      "March 9th, 2024 at 2:30pm", "09/Mar/2024:15:30:00 +0100",
                      "Sat Mar 09 14:30:00 +0000 2024", "Sat Mar 09 2024 15:30:00 GMT+0100 (CET)",
                      "Saturday, March 9, 2024 2:30\u202FPM", "2024-03-09 15:30:00 +0100 CET",
                      "20240309T143000Z", "45360.6041666667", "1709994600000000"}),
                Each("2024-03-09 14:30:00"));
    EXPECT_THAT(read({"45656"}), Each("2024-12-30 00:00:00"));
}

TEST(Dates, TheColumnDecidesWhetherTheDayComesFirst) {
    EXPECT_THAT(read({"2/1/2023", "13/1/2023"}),
                ElementsAre("2023-01-02 00:00:00", "2023-01-13 00:00:00"));
    EXPECT_THAT(read({"2/1/2023", "1/13/2023"}),
                ElementsAre("2023-02-01 00:00:00", "2023-01-13 00:00:00"));
}

}  // namespace
}  // namespace lexatlas
