#include "core/limits.hpp"

#include <gmock/gmock.h>

#include "core/host.hpp"
#include "tests/support/variables.hpp"
#include "tests/support/workspace.hpp"

namespace lexatlas::test {
namespace {

TEST(Limits, OfControlGroupsOfVersion1) {
    Workspace work;
    work.write("proc/self/cgroup",
               "5:pids:/other\n4:memory:/slurm/job_7\n2:cpu,cpuacct:/slurm/job_7\n");
    EXPECT_EQ(ControlGroups(work / "").cores(), SIZE_MAX);
    work.write("sys/fs/cgroup/cpu/slurm/cpu.cfs_quota_us", "250000\n");
    work.write("sys/fs/cgroup/cpu/slurm/cpu.cfs_period_us", "100000\n");
    work.write("sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_quota_us", "-1\n");
    work.write("sys/fs/cgroup/cpu/slurm/job_7/cpu.cfs_period_us", "100000\n");
    work.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    work.write("sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes", "8000\n");
    work.write("sys/fs/cgroup/memory/slurm/job_7/memory.stat",
               "cache 900\nrss 1\ntotal_rss 3000\n");
    EXPECT_EQ(ControlGroups(work / "").cores(), 3);
    EXPECT_EQ(ControlGroups(work / "").free_memory(), 5000);

    // A container has its own group at the top.
    work.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    work.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    work.write("proc/self/cgroup", "2:cpu,cpuacct:/docker/f00d\n");
    EXPECT_EQ(ControlGroups(work / "").cores(), 1);
}

TEST(Limits, OfControlGroupsOfVersion2) {
    Workspace work;
    work.write("proc/self/cgroup", "0::/jobs/7\n");
    work.write("sys/fs/cgroup/jobs/cpu.max", "200000 100000\n");
    work.write("sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n");
    work.write("sys/fs/cgroup/jobs/7/memory.max", "8000\n");
    work.write("sys/fs/cgroup/jobs/7/memory.stat", "anon 1000\nfile 6000\n");
    EXPECT_EQ(ControlGroups(work / "").cores(), 2);
    EXPECT_EQ(ControlGroups(work / "").free_memory(), 7000);
}

TEST(Limits, OfSlurmHoldWhereNothingEnforcesThem) {
    Variables variables;
    variables.unset("SLURM_CPUS_ON_NODE");
    const std::size_t all = available_cores();
    variables.set("SLURM_CPUS_PER_TASK", "100000");
    EXPECT_EQ(cores_for_one_of(1), all);
    variables.set("SLURM_CPUS_PER_TASK", "1");
    EXPECT_EQ(cores_for_one_of(1), 1);
    variables.set("SLURM_CPUS_ON_NODE", "1");
    EXPECT_EQ(available_cores(), 1);
}

}  // namespace
}  // namespace lexatlas::test
