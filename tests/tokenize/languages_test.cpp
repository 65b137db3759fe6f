#include "tokenize/words/languages.hpp"

#include <gtest/gtest.h>

namespace lexatlas::test {
namespace {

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

}  // namespace
}  // namespace lexatlas::test
