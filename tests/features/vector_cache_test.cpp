#include "features/encoder/vector_cache.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "core/error.hpp"
#include "core/random.hpp"
#include "tests/support/variables.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t row_width = 100;

struct Encoded {
    std::vector<TextKey> keys;
    std::vector<std::int16_t> rows;

    explicit Encoded(const std::vector<Index>& texts) {
        for (const Index text : texts) {
            keys.push_back(key_of(std::to_string(text)));
            Random random(text);
            for (std::size_t i = 0; i < row_width; ++i) {
                rows.push_back(static_cast<std::int16_t>(random.next()));
            }
        }
    }
};

void store(VectorCache& cache, const std::vector<Index>& texts) {
    const Encoded encoded(texts);
    cache.store(encoded.keys, encoded.rows);
}

/// How many are found. Those must be right, and the other rows untouched.
std::size_t hits(VectorCache& cache, const std::vector<Index>& texts) {
    Encoded expected(texts);
    std::vector<std::int16_t> rows(expected.rows.size());
    const std::vector<std::uint8_t> found = cache.look_up(expected.keys, rows);
    for (std::size_t i = 0; i < texts.size(); ++i) {
        if (found.at(i) == 0) std::fill_n(&expected.rows[i * row_width], row_width, 0);
    }
    EXPECT_TRUE(rows == expected.rows);
    return std::ranges::count(found, 1);
}

class CachedVectors : public testing::Test {
public:
    CachedVectors() {
        variables.set("LEXATLAS_CACHE", here / "cache");
        variables.unset("LEXATLAS_CACHE_SIZE");
    }

    VectorCache open(const std::string& encoder = "aa") { return {encoder, row_width, journal}; }
    [[nodiscard]] std::vector<Path> segments() const {
        return {fs::directory_iterator(here / "cache/vectors"), fs::directory_iterator()};
    }
    [[nodiscard]] std::size_t bytes() const {
        std::size_t total = 0;
        for (const Path& path : segments()) total += file_size(path);
        return total;
    }

    Workspace here;
    Variables variables;
    Journal journal;
};

TEST_F(CachedVectors, AreFoundByALaterJobInAnyOrder) {
    VectorCache first = open();
    EXPECT_EQ(hits(first, sequence(10)), 0);
    store(first, sequence(50'000));
    store(first, sequence(100));
    store(first, {});

    VectorCache second = open();
    std::vector<Index> texts = sequence(60'000);
    EXPECT_EQ(hits(second, texts), 50'000);
    Random(1).shuffle(texts);
    EXPECT_EQ(hits(second, texts), 50'000);
    EXPECT_EQ(hits(second, {7, 70'000, 7, 70'000, 49'999, 7}), 4);
    EXPECT_EQ(hits(second, {}), 0);
    store(first, {70'000});
    EXPECT_EQ(hits(second, {70'000}), 1);
    EXPECT_THAT(journal.warnings(), ElementsAre());
}

TEST_F(CachedVectors, BelongToOneEncoderAndOneWholeKey) {
    VectorCache cache = open();
    store(cache, {1});
    VectorCache other = open("bb");
    EXPECT_EQ(hits(other, {1}), 0);

    Encoded encoded({1, 1});
    encoded.keys[0][1] ^= 1;
    EXPECT_THAT(cache.look_up(encoded.keys, encoded.rows), ElementsAre(0, 1));
    EXPECT_THAT(VectorCache("aa", row_width / 2, journal).look_up(encoded.keys, encoded.rows),
                ElementsAre(0, 0));
}

TEST_F(CachedVectors, AreNeverTakenFromDamagedBytes) {
    for (std::size_t place = 0; place < 2 * (28 + 2 * row_width); place += 3) {
        fs::remove_all(here / "cache");
        VectorCache cache = open();
        store(cache, {1, 2});
        std::string content = here.read(segments().front());
        content.at(place) ^= 4;
        here.write(segments().front(), content);
        EXPECT_LT(hits(cache, {1, 2}), 2) << place;
        store(cache, {1, 2});
        EXPECT_EQ(hits(cache, {1, 2}), 2) << place;
    }
}

TEST_F(CachedVectors, ATruncatedSegmentIsDropped) {
    for (const bool seen_whole : {false, true}) {
        VectorCache cache = open();
        store(cache, sequence(100));
        if (seen_whole) hits(cache, {1});
        resize_file(segments().front(), bytes() / 2);
        EXPECT_EQ(hits(cache, sequence(100)), 0);
        EXPECT_THAT(segments(), ElementsAre());
    }
}

TEST_F(CachedVectors, TheLeastRecentlyUsedOfAnyEncoderMakeRoom) {
    variables.set("LEXATLAS_CACHE_SIZE", "700K");
    const Path foreign = here.write("cache/vectors/notes.vectors", "mine");
    const Path abandoned =
        here.write("cache/vectors/0123456789abcdef-0123456789abcdef-5.part", "half");
    for (const Path& path : {foreign, abandoned}) {
        last_write_time(path, last_write_time(path) - std::chrono::hours(1));
    }
    VectorCache cache = open();
    VectorCache other = open("bb");
    store(cache, sequence(1000));
    store(other, sequence(1000));
    store(cache, sequence(1000, 1000));
    EXPECT_EQ(hits(cache, sequence(1000)), 1000);
    store(cache, sequence(1000, 2000));
    EXPECT_EQ(hits(cache, sequence(3000)), 3000);
    EXPECT_EQ(hits(other, sequence(1000)), 0);

    store(other, sequence(10'000));
    EXPECT_GT(hits(other, sequence(10'000)), 3000);
    EXPECT_LE(bytes(), 700 << 10);
    EXPECT_TRUE(exists(foreign));
    EXPECT_FALSE(exists(abandoned));
}

TEST_F(CachedVectors, SingleTextsDoNotPileUpAsFiles) {
    for (Index text = 0; text < 1000; ++text) {
        VectorCache cache = open();
        store(cache, {text});
    }
    EXPECT_LE(segments().size(), 45);
    VectorCache cache = open();
    EXPECT_EQ(hits(cache, sequence(1000)), 1000);
}

TEST_F(CachedVectors, SeveralJobsShareTheFolder) {
    std::vector<std::jthread> jobs;
    jobs.reserve(4);
    for (Index job = 0; job < 4; ++job) {
        jobs.emplace_back([this, job] {
            VectorCache cache = open();
            for (Index first = job * 500; first < (job + 1) * 500; first += 5) {
                store(cache, sequence(5, first));
                hits(cache, sequence(50, first / 2));
            }
        });
    }
    jobs.clear();
    VectorCache cache = open();
    EXPECT_EQ(hits(cache, sequence(2000)), 2000);
    EXPECT_THAT(journal.warnings(), ElementsAre());
}

TEST_F(CachedVectors, AFolderThatCannotBeWrittenCostsOneWarning) {
    here.write("cache", "a file");
    VectorCache cache = open();
    store(cache, {1});
    store(cache, {2});
    EXPECT_EQ(hits(cache, {1, 2}), 0);
    EXPECT_THAT(journal.warnings(), ElementsAre(HasSubstr("LEXATLAS_CACHE")));
}

TEST_F(CachedVectors, FollowTheirVariables) {
    variables.set("LEXATLAS_CACHE_SIZE", "much");
    EXPECT_THROW(open(), UsageError);
    variables.set("LEXATLAS_CACHE_SIZE", "0");
    VectorCache cache = open();
    store(cache, {1});
    EXPECT_EQ(hits(cache, {1}), 0);
    EXPECT_THAT(here.files(), ElementsAre());

    variables.unset("LEXATLAS_CACHE_SIZE");
    variables.unset("LEXATLAS_CACHE");
    variables.set("XDG_CACHE_HOME", here / "caches");
    cache = open();
    store(cache, {1});
    EXPECT_TRUE(exists(here / "caches/lexatlas/vectors"));
}

}  // namespace
}  // namespace lexatlas::test
