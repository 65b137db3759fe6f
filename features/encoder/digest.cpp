#include "features/encoder/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include <array>
#include <cstdint>

#include "core/strings.hpp"

namespace lexatlas {

std::string sha256_of(std::string_view bytes) {
    sha256_ctx state{};
    sha256_init(&state);
    sha256_update(&state, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
    sha256_digest(&state, digest.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string git_name_of(std::string_view bytes) {
    const std::string header = fmt::format("blob {}{}", bytes.size(), '\0');
    sha1_ctx state{};
    sha1_init(&state);
    for (const std::string_view part : {std::string_view(header), bytes}) {
        sha1_update(&state, part.size(), reinterpret_cast<const std::uint8_t*>(part.data()));
    }
    std::array<std::uint8_t, SHA1_DIGEST_SIZE> digest{};
    sha1_digest(&state, digest.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

bool is_sha256(std::string_view text) {
    return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == npos;
}

bool is_git_name(std::string_view text) {
    return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == npos;
}

}  // namespace lexatlas
