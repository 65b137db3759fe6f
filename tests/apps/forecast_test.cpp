#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "core/dates.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::HasSubstr;

class Forecasts : public testing::Test {
protected:
    static double truth(std::size_t day) {
        return 2000 + static_cast<double>(day) +
               50 * std::sin(static_cast<double>(day) * 2 * std::numbers::pi / 7);
    }
    /// Daily from 1 January 2024, with noise of up to 1.
    static std::string rows(std::size_t count, const char* date_format, char delimiter) {
        Random random(1);
        std::string text;
        for (Index day = 0; day < count; ++day) {
            std::string value = fmt::format("{:.2f}", truth(day) + 2 * random.uniform() - 1);
            if (delimiter == ';') value.replace(4, 1, ",").insert(1, ".");
            text += format_time((19'723 + day) * seconds_per_day, date_format) + delimiter + value +
                    '\n';
        }
        return text;
    }
    Json run(const std::string& arguments) {
        return Json::parse(work.ok("lexatlas forecast --json " + arguments).out);
    }

    Workspace work;
};

TEST_F(Forecasts, FollowATrendAndASeasonWithinTheirIntervals) {
    work.write("in.csv", "day,<load>\n" + rows(200, "%F", ','));
    const Json result = run("in.csv --horizon 14 --backtest 0.25 --plot plot.svg");
    EXPECT_EQ(result["model"]["seasons"].items().at(0).count(), 7);
    EXPECT_LT(result["rmse"].number(), 0.05 * result["naive_rmse"].number());
    EXPECT_NEAR(result["seasonal_rmse"].number(), 7, 0.5);
    const Json::Array& points = result["forecast"].items();
    ASSERT_EQ(points.size(), 14);
    EXPECT_EQ(points[0]["time"].text(), "2024-07-19");
    for (std::size_t step = 0; step < 14; ++step) {
        EXPECT_NEAR(points[step]["value"].number(), truth(200 + step), 3);
        EXPECT_LT(points[step]["lower"].number(), truth(200 + step));
        EXPECT_GT(points[step]["upper"].number(), truth(200 + step));
    }
    EXPECT_THAT(work.read("plot.svg"), HasSubstr("&lt;load&gt;"));
}

TEST_F(Forecasts, LeakNothingFromTheFuture) {
    work.write("a.csv", rows(100, "%F", ','));
    work.ok("sed '$s/,.*/,-99999/' a.csv > b.csv");
    const auto forecasts = [&](const std::string& name) {
        return work.ok("lexatlas forecast --backtest 0.3 " + name + " | cut -d, -f1-4").out;
    };
    const std::string unchanged = forecasts("a.csv");
    EXPECT_THAT(unchanged, HasSubstr("\n2024-04-09,"));  // The day that differs.
    EXPECT_EQ(forecasts("b.csv"), unchanged);
}

TEST_F(Forecasts, AreTheSameHoweverTheFileWasSaved) {
    work.write("clean.csv", "day,load\n" + rows(60, "%F", ','));
    work.write("german.csv", "\xEF\xBB\xBFLastgang;\n\nday;load\n" + rows(60, "%d.%m.%Y", ';'));
    work.write("british.csv", "day\tload\n" + rows(60, "%d/%m/%Y", '\t'));
    work.ok("(head -1 clean.csv; sed 1d clean.csv | tac) | sed 's/$/\\r/' > latest_first.csv");
    work.ok(R"(awk '{print (NR > 1 ? NR : "") "," $0}' clean.csv > indexed.csv)");
    work.ok("sed '2,30s/,/T00:00+01:00,/; 31,$s/,/T00:00+02:00,/' clean.csv > zoned.csv");
    const std::string clean = run("clean.csv").dump();
    for (const char* name :
         {"german.csv", "british.csv", "latest_first.csv", "indexed.csv", "zoned.csv"})
        EXPECT_EQ(run(name).dump(), clean) << name;
    EXPECT_EQ(run("latest_first.csv --time-column none").dump(),
              run("clean.csv --time-column none").dump());
    work.ok("cut -d, -f2 clean.csv | tr . , > bare.csv");
    EXPECT_EQ(run("bare.csv")["forecast"].items().at(0)["value"].number(),
              Json::parse(clean)["forecast"].items().at(0)["value"].number());
}

TEST_F(Forecasts, ReadAmbiguousDatesSoThatTheyAreEvenlySpaced) {
    std::string lines;
    for (int month = 0; month < 30; ++month)
        lines += fmt::format("01/{:02}/{},{}\n", 1 + month % 12, 2020 + month / 12, month % 4);
    work.write("in.csv", lines);
    EXPECT_EQ(run("in.csv")["forecast"].items().at(0)["time"].text(), "2022-07");
}

TEST_F(Forecasts, ReadMonthsWithNoDashAndThreeDecimals) {
    std::string lines = "month\tshare\n";
    for (int month = 0; month < 30; ++month)
        lines += fmt::format("{}{:02}\t0,50{}\n", 2020 + month / 12, 1 + month % 12, month % 4);
    work.write("in.tsv", lines);
    const Json next = run("in.tsv")["forecast"].items().at(0);
    EXPECT_EQ(next["time"].text(), "2022-07");
    EXPECT_NEAR(next["value"].number(), 0.502, 0.002);
}

TEST_F(Forecasts, RefuseGapsConstantsAndTooFewPoints) {
    work.write("in.csv", "day,load\n" + rows(60, "%F", ','));
    for (const auto& [edit, message] :
         {std::pair("sed 10d", R"(a gap between "2024-01-08" and "2024-01-10")"),
          {"sed '10s/,.*/,/'", "there is a gap, in column \"load\" at 2024-01-09"},
          {"sed '10s/,.*/,n.a./'", "\"n.a.\" is not a number"},
          {"sed '10s/,/,\"/'", "line 10: a quote is left open"},
          {"sed 10p", "too short a step"},
          {"sed '2,$s/,.*/,5/'", "is constant at 5"},
          {"head -9", "too short: 8 points"},
          {"head -1", "no numbers to forecast"},
          {"sed 's/,.*/&&/'", "choose with --column"}}) {
        const Outcome outcome = work.run(fmt::format("{} in.csv | lexatlas forecast -", edit));
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

TEST_F(Forecasts, BeatTheLastValueOnRealTraffic) {
    const auto corpora = corpora_folder();
    if (!corpora) GTEST_SKIP() << "no corpora";
    const Json result =
        run(fmt::format("'{}/series/isp_traffic_hourly.csv' --backtest 0.3333", corpora->string()));
    EXPECT_LT(result["rmse"].number(), 0.43 * result["naive_rmse"].number());
}

}  // namespace
}  // namespace lexatlas::test
