#include "tokenize/words/languages.hpp"

#include <algorithm>

#include "tokenize/tokenizer.hpp"
#include "tokenize/words/stop_words.hpp"

namespace lexatlas {
namespace {

enum class Tongue : std::uint8_t { unknown, english, other };

class TongueJudge {
public:
    TongueJudge() {
        for (const StopList& list : stop_lists()) {
            StringSet& words = list.code == "en" ? english_ : others_.emplace_back();
            for (const std::string_view word : split(list.words, ' ')) words.insert(word);
        }
    }

    Tongue judge(std::string_view text) {
        const StringList& words = tokenizer_.words(first_bytes(text, 1000));
        StringSet distinct;
        std::size_t accented = 0;
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (is_number(words[i])) continue;
            const std::size_t known = distinct.size();
            if (distinct.insert(words[i]) == known && !is_ascii(words[i])) ++accented;
        }
        if (4 * accented > distinct.size()) return Tongue::other;
        const auto found_in = [&](const StringSet& list) {
            std::size_t found = 0;
            for (std::size_t i = 0; i < distinct.size(); ++i)
                found += list.find(distinct[i]) != no_index ? 1 : 0;
            return found;
        };
        std::size_t other = 0;
        for (const StringSet& list : others_) other = std::max(other, found_in(list));
        // Some list has nearly any short word, so one more is no evidence.
        const std::size_t english = found_in(english_);
        if (other > english + 1) return Tongue::other;
        return english > other ? Tongue::english : Tongue::unknown;
    }

private:
    Tokenizer tokenizer_;
    StringSet english_;
    std::vector<StringSet> others_;
};

}  // namespace

bool is_english(const StringList& texts) {
    constexpr std::size_t most_texts = 1000;
    const std::size_t count = std::min(texts.size(), most_texts);
    TongueJudge judge;
    std::vector<Tongue> tongues(count);
    for (std::size_t i = 0; i < count; ++i)
        tongues[i] = judge.judge(texts[texts.size() * i / count]);
    return 5 * std::ranges::count(tongues, Tongue::other) <=
           std::ranges::count(tongues, Tongue::english);
}

}  // namespace lexatlas
