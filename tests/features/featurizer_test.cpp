#include "features/featurizer.hpp"

#include <fmt/format.h>

#include "features/collection.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// As numpy.save writes single precision.
std::string npy_of(const DenseMatrix& rows) {
    std::string header = fmt::format(
        "{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows.rows(), rows.width);
    header.resize(117, ' ');
    return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
           std::string(reinterpret_cast<const char*>(rows.values.data()), 4 * rows.values.size());
}

class InputVectors : public testing::Test {
protected:
    Reader reader_of(Input input) {
        return {std::move(input), LabelUse::ignored, context.journal, 1};
    }
    Rows read(Input input) {
        Reader reader = reader_of(std::move(input));
        return read_collection(reader, {}, {}, context).vectors;
    }

    Workspace work;
    Context context{{.devices = {DeviceKind::cpu}}};
};

TEST_F(InputVectors, ALongArrayIsReadDenselyWithoutItsBadRows) {
    DenseMatrix given{.width = 3};
    DenseMatrix expected{.width = 4};
    for (int row = 0; row < 5000; ++row) {
        const auto x = static_cast<float>(row);
        const bool bad = row % 1024 == 1023;
        given.values.insert(given.values.end(), {x, bad ? NAN : -x, 0.5F});
        if (!bad) expected.values.insert(expected.values.end(), {0, x, -x, 0.5F});
    }
    const Rows rows = read({.paths = {work.write("x.npy", npy_of(given))}, .skip_bad = true});
    EXPECT_EQ(rows->host(), Matrix(std::move(expected)));
}

TEST_F(InputVectors, TheFormFollowsTheEntriesAndNotTheFile) {
    const Path full = work.write("full.npy", npy_of({.width = 2, .values = {1, 2, 0, 3}}));
    EXPECT_TRUE(read({.paths = {full}})->shape().dense);
    EXPECT_EQ(read({.paths = {work.write("full.libsvm", "0 1:1 2:2\n0 2:3\n")}})->host(),
              read({.paths = {full}})->host());
    EXPECT_TRUE(read({.paths = {full, full}, .sample = 3})->shape().dense);

    const Path thin = work.write("thin.npy", npy_of({.width = 3, .values = {1, 0, 0, 0, 0, 2}}));
    EXPECT_EQ(read({.paths = {thin}})->host(), Matrix(sparse_of({{0, 1, 0, 0}, {0, 0, 0, 2}})));
}

TEST_F(InputVectors, AStoredFeaturizerScalesNewRowsAsItDidItsOwn) {
    const Rows own = read({.paths = {work.write("own.libsvm", "0 1:2 2:7 3:10\n0 2:7 3:30\n")}});
    ModelWriter writer("test");
    const Featurizer fitted(own->host(), ScaleKind::range);
    fitted.save(writer);
    OutputFile file(work / "model");
    writer.write(file);
    file.commit();
    const Featurizer stored = Featurizer::load(ModelReader(work / "model"));

    std::vector<float> values;
    const auto collect = [&](const DocumentBatch& /*batch*/, const Features& features) {
        ASSERT_TRUE(features.dense && !features.sparse);
        std::ranges::copy(features.dense->host().values(), std::back_inserter(values));
    };
    Reader fresh = reader_of({.paths = {work.write("new.libsvm", "0 1:1 2:9 3:40\n")}});
    stored.stream(fresh, {}, collect, context);
    EXPECT_THAT(values, ElementsAre(0, 2));

    Reader narrow =
        reader_of({.paths = {work.write("x.npy", npy_of({.width = 2, .values = {1, 2}}))}});
    EXPECT_THAT(error_of([&] { stored.stream(narrow, {}, collect, context); }),
                HasSubstr("x.npy: has 2 columns, but the model was made from 3"));
    EXPECT_THAT(error_of([&] { Featurizer::load_for_text(ModelReader(work / "model")); }),
                HasSubstr("has no vocabulary"));
}

}  // namespace
}  // namespace lexatlas::test
