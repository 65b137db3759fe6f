// What earlier releases stored must keep its meaning. tests/stored/README.md says how to add more.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/host.hpp"
#include "core/model_file.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

struct Case {
    Path stem;
    std::string verb;
    std::string input;
    std::string options;

    [[nodiscard]] std::string file(std::string_view extension) const {
        return fmt::format("'{}.{}'", stem.string(), extension);
    }
};

std::vector<Case> stored_cases() {
    std::vector<Case> cases;
    for (std::size_t version = 1; version <= model_format_version; ++version) {
        const Path folder = program_folder() / fmt::format("../share/stored/v{}", version);
        const FileBytes list(folder / "cases.tsv");
        const std::string vectors =
            fmt::format(" --vectors '{}'", (folder / "vectors.svm").string());
        for (const std::string_view line : split(trim(list.view()), '\n')) {
            const std::vector<std::string_view> cells = split(line, '\t');
            const bool given = cells.at(3).starts_with("--vectors");
            cases.push_back({.stem = folder / cells.at(0),
                             .verb = std::string(cells.at(1)),
                             .input = fmt::format("'{}'{}", (folder / cells.at(2)).string(),
                                                  given ? vectors : ""),
                             .options = std::string(cells.at(3))});
        }
    }
    return cases;
}

void expect_alike(const Json& found, const Json& expected) {
    const char kind = expected.dump().front();
    if (kind == '{') {
        for (const auto& [name, value] : expected.members()) expect_alike(found[name], value);
    } else if (kind == '[') {
        ASSERT_EQ(found.items().size(), expected.items().size());
        for (std::size_t i = 0; const Json& item : expected.items())
            expect_alike(found.items()[i++], item);
    } else if (parse_number(expected.dump())) {
        EXPECT_NEAR(found.number(), expected.number(), 1e-3);
    } else {
        EXPECT_EQ(found.dump(), expected.dump());
    }
}

class Stored : public OnEachDevice {
protected:
    void expect_its_answers(const Case& stored, const std::string& model) {
        const Outcome found = work.ok(fmt::format(
            "lexatlas {} {} {} --device {}", stored.verb == "train" ? "predict --top 2" : "place",
            model, stored.input, device_name()));
        expect_alike(found.records(), work.ok("cat " + stored.file("expected")).records());
    }

    Workspace work;
};

TEST_P(Stored, ModelsGiveTheirAnswers) {
    for (const Case& stored : stored_cases()) {
        SCOPED_TRACE(stored.stem.filename());
        expect_its_answers(stored, stored.file("model"));
    }
}

TEST_P(Stored, CheckpointsAreCarriedOnAndOnlyWhatTheyLackIsDone) {
    std::size_t resumed = 0;
    for (const Case& stored : stored_cases()) {
        if (!std::filesystem::exists(stored.stem.string() + ".kept")) continue;
        SCOPED_TRACE(stored.stem.filename());
        work.ok(fmt::format(
            "rm -rf kept out; cp -r {} kept; lexatlas {} {} {} --checkpoint kept -o out --report r",
            stored.file("kept"), stored.verb, stored.input, stored.options));
        EXPECT_THAT(work.read("r"), testing::ContainsRegex(R"("name": ?"read")"));
        // Version 1 kept only the votes of SMO's folds, and a setting is chosen by their margins.
        EXPECT_EQ(testing::Value(work.read("r"),
                                 testing::ContainsRegex(R"re("name": ?"(train|refine|map)")re")),
                  stored.stem.filename() == "smo-resumed");
        expect_its_answers(stored, "out");
        ++resumed;
    }
    EXPECT_GE(resumed, 5);
}

LEXATLAS_ON_EACH_DEVICE(Stored);

TEST(StoredFiles, AFitOfOneSettingIsNotTakenForAnother) {
    // Version 1 took the smaller of two tied values of C, and its checkpoint holds that fit.
    Workspace work;
    const Path folder = program_folder() / "../share/stored/v1";
    const std::string train = fmt::format(
        "lexatlas train '{}/classes.libsvm' --solver lssvm --grid-C 1,8 --device cpu -o",
        folder.string());
    work.ok(fmt::format("cp -r '{0}/tied.kept' kept; {1} resumed --checkpoint kept; {1} fresh",
                        folder.string(), train));
    EXPECT_EQ(work.json("resumed.search.json")["best"]["C"].number(), 8);
    const auto answers = [&](std::string_view model) {
        return work
            .ok(fmt::format("lexatlas predict {} '{}/classes.libsvm'", model, folder.string()))
            .records();
    };
    expect_alike(answers("resumed"), answers("fresh"));
}

TEST(StoredFiles, AreRefusedIfAlteredOrCutAnywhere) {
    Workspace work;
    for (const Case& stored : stored_cases()) {
        const std::string bytes(FileBytes(stored.stem.string() + ".model").view());
        // core_test.cpp tries every byte of a small file.
        for (std::size_t at = 0; at < bytes.size(); at += 1 + at / 16) {
            std::string altered = bytes;
            altered[at] ^= '\x80';
            for (const std::string& bad : {altered, bytes.substr(0, at)}) {
                ASSERT_THAT(error_of([&] { const ModelReader file(work.write("bad", bad)); }),
                            testing::ContainsRegex("not a lexatlas model|truncated or altered"));
            }
        }
    }
}

}  // namespace
}  // namespace lexatlas::test
