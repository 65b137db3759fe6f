#include "tokenize/words/languages.hpp"

#include <gmock/gmock.h>

namespace lexatlas::test {
namespace {

using testing::ElementsAre;

bool are_english(std::initializer_list<std::string_view> texts) {
    StringList list;
    for (const std::string_view text : texts) list.push_back(text);
    return is_english(list);
}

TEST(Languages, EnglishIsToldFromOtherLanguagesAndMixtures) {
    EXPECT_TRUE(
        are_english({"I was charged twice for the café", "Die Hard", "refund please", "404"}));
    EXPECT_TRUE(are_english({""}));
    EXPECT_FALSE(are_english({"Ich habe die Rechnung nicht bekommen und warte auf das Geld"}));
    EXPECT_FALSE(are_english({"词汇阅读是关键", "Где мой заказ"}));
    EXPECT_FALSE(are_english(
        {"Where is the parcel that I paid for?", "No me ha llegado el paquete que yo quiero"}));
}

TEST(Languages, ThosePresentComeCommonestFirst) {
    std::vector<std::string_view> texts(
        100, "They die in the war, and it is a man with his son who was at the den of that hat.");
    const std::string_view german =
        "Der Hund ist nicht mit dem Ball, aber er wird auch noch zu uns kommen.";
    texts.push_back(german);
    EXPECT_THAT(languages_present(texts), ElementsAre("en"));
    texts.resize(120, german);
    EXPECT_THAT(languages_present(texts), ElementsAre("en", "de"));
    EXPECT_THAT(languages_present({}), ElementsAre("en"));
}

TEST(Languages, ShortTextsTellTogether) {
    const std::vector<std::string_view> titles{"Tür klemmt", "Licht geht nicht", "Heizung ist kalt",
                                               "Fenster undicht", "Aufzug steht"};
    EXPECT_THAT(languages_present(titles), ElementsAre("de"));
}

}  // namespace
}  // namespace lexatlas::test
