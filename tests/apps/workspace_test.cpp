// The harness itself: a test that it let pass over a crash would prove nothing.

#include "tests/support/workspace.hpp"

#include <gtest/gtest-spi.h>

namespace lexatlas::test {
namespace {

TEST(Harness, FailsAtAFailedCommandWhereverItStands) {
    for (const char* script : {"false", "false; true", "false | cat; true", "false && true; true",
                               "! true; true", "(false; true)", "echo $(false)", "cat <(false)",
                               "for i in 1 2; do [ $i = 2 ]; done", "kill -KILL $$"}) {
        SCOPED_TRACE(script);
        EXPECT_NONFATAL_FAILURE(Workspace().ok(script), "a command that failed");
    }
    EXPECT_EQ(Workspace().ok("true && echo $(echo a) | cat - <(echo b); ! false").out, "a\nb\n");
}

TEST(Harness, TakesNeitherSuccessNorACrashForARefusal) {
    EXPECT_NONFATAL_FAILURE(Workspace().refused("true"), "status 0");
    EXPECT_NONFATAL_FAILURE(Workspace().refused("sh -c 'kill -KILL $$'"), "status 137");
    EXPECT_EQ(Workspace().refused("echo no >&2; exit 2"), "no\n");
}

}  // namespace
}  // namespace lexatlas::test
