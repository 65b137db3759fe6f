#include <gmock/gmock.h>

#include "core/model_file.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Terms : public testing::Test {
protected:
    std::vector<std::string_view> vocabulary(std::string_view texts, const std::string& options) {
        work.write("in.txt", texts);
        messages = work.ok("lexatlas vectorize in.txt -o v.npz " + options).err;
        terms_ = work.read("v.npz.vocab");
        return split(trim(terms_), '\n');
    }

    Workspace work;
    std::string messages;

private:
    std::string terms_;
};

TEST_F(Terms, ElidedWordsAreStopWords) {
    EXPECT_THAT(vocabulary("L'orage est sur la ville et il n'y a pas d’orage dans la vallée\n",
                           "--stop-words auto"),
                testing::ElementsAre("orage", "vallée", "ville"));
}

TEST_F(Terms, TurkishIsFoundAndAModelRemembersIt) {
    work.write("t.csv",
               "text,label\nBu kapı dün akşamdan beri hiç açılmıyor,door\n"
               "Odadaki ışık sabaha kadar yanıp sönüyor,light\n");
    work.ok("lexatlas train t.csv -o model --char-ngrams none");
    const auto answers = work.ok(R"(printf 'KAPI\nIŞIK\n' | lexatlas predict model -)").records();
    EXPECT_EQ(answers.at(0)["label"].text(), "door");
    EXPECT_EQ(answers.at(1)["label"].text(), "light");
    EXPECT_THAT(vocabulary("KAPI\nkapı\n", "--language tr"), testing::ElementsAre("kapı"));
}

TEST_F(Terms, ALanguageWithNoListLosesNoWords) {
    EXPECT_THAT(vocabulary("Juna on taas myöhässä ja me odotamme asemalla koko illan\n",
                           "--stop-words auto"),
                AllOf(Contains("on"), Contains("me")));
    EXPECT_THAT(messages, HasSubstr("no stop words for the texts' language, fi"));
    EXPECT_THAT(work.refused("lexatlas cluster in.txt -o map --language xx"),
                HasSubstr("is not one of"));
}

TEST_F(Terms, AMapKeepsTheStemsOfItsTermsWords) {
    work.write("in.txt", "the parcels were delayed\nthe parcel is late\nwe were delayed\n");
    for (const std::string options : {"", " --ngrams 1-2"}) {
        work.ok("lexatlas cluster in.txt -o map" + options);
        const auto stems = ModelReader(work / "map/map.model").strings("stems").items();
        EXPECT_THAT(stems,
                    testing::IsSupersetOf({"delayed delay", "parcel parcel", "parcels parcel"}));
        EXPECT_TRUE(std::ranges::is_sorted(stems));
    }
    EXPECT_THAT(work.ok("ldd $BIN/lexatlas").out, Not(HasSubstr("libstemmer")));
}

TEST_F(Terms, ControlCharactersNeverReachTheTerminal) {
    const std::string evil = "\x1B]0;x\a\xC2\x9B\xE2\x80\xAE\xE2\x80\xAC\x9B";
    work.write("d" + evil + "/a" + evil + "/1.txt", "red apples " + evil);
    work.write("d" + evil + "/b" + evil + "/2" + evil + ".txt", "green pears");
    work.write("d" + evil + "/b" + evil + "/\n3.png", "");
    work.write("all.sh", R"(
        lexatlas train d* -o m && lexatlas inspect m && lexatlas inspect m --json &&
        lexatlas predict m d* --explain && lexatlas evaluate m d* && lexatlas cluster d* -o map &&
        lexatlas place map d* && lexatlas similar d* --to pears && ! lexatlas inspect d*)");
    const std::string shown =
        work.ok(R"(python3 -c 'import pty; exit(pty.spawn(["sh", "all.sh"]) != 0)' </dev/null)")
            .out;
    EXPECT_THAT(shown, HasSubstr(R"(d\u001b]0;x\u0007\u009b\u202e\u202c\x9b)"));
    for (const char* raw : {"\x1B]", "\a", "\x9B", "\x80\xAE", "\n3.png"})
        EXPECT_THAT(shown, Not(HasSubstr(raw)));
}

}  // namespace
}  // namespace lexatlas::test
