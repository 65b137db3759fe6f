#pragma once

#include <unicode/umachine.h>

#include <array>
#include <string>
#include <string_view>

namespace lexatlas::subwords {

/// In the order in which they are applied.
struct BertRules {
    bool clean = false;  ///< Drops control characters, and makes all white space ' '.
    bool space_out_chinese = false;
    bool strip_accents = false;
    bool lower_case = false;
};

class BertNormaliser {
public:
    explicit BertNormaliser(const BertRules& rules);

    void operator()(std::string_view text, std::string& normal) const;

private:
    void append_normal(UChar32 character, std::string& normal) const;
    void append_cased(UChar32 character, std::string& normal) const;

    BertRules rules_;
    /// What each byte becomes, or 0 where that is not one byte.
    std::array<char, 256> bytes_{};
};

}  // namespace lexatlas::subwords
