#include <gtest/gtest.h>

#include "plan/team/remote_job.hpp"
#include "support/build_id.hpp"

namespace cukiln::plan {
namespace {

Step step_of(Tool tool, std::string_view line) {
    const std::vector<std::string_view> words = split(line, " ");
    return {tool, {words.begin(), words.end()}};
}

TEST(Worker, RunsKnownStagesWithKnownOptions) {
    EXPECT_TRUE(suits_worker(step_of(Tool::Assembler, "ptxas -arch=sm_90 -m64 <work>/a.ptx -o <work>/a.cubin")));
    EXPECT_TRUE(suits_worker(
        step_of(Tool::HostCompiler, "g++-13 -fpreprocessed -c -x c++ -O2 -Wall <work>/a.ii -o <work>/a.o")));
}

TEST(Worker, RefusesAllElse) {
    for (const std::string extra :
         {"-fplugin=x", "-B/tmp", "@options", "-specs=x", "-wrapper sh", "-Wa,x", "-Wp,x", "a.c", "/a.c",
          "<work>/../a.c", "-o /a.o", "-o <work>/../a.o", "-o", "-x assembler", "-O/a", "-march=native"}) {
        EXPECT_FALSE(suits_worker(step_of(Tool::HostCompiler, "gcc -fpreprocessed -c <work>/a.ii " + extra))) << extra;
    }
    for (const std::string program : {"sh", "/usr/bin/gcc", "../gcc", "nvcc"}) {
        const RemoteJob job{std::string(build_id()),
                            step_of(Tool::HostCompiler, program + " -fpreprocessed -c <work>/a.ii"),
                            "",
                            {"x"}};
        EXPECT_EQ(work_on(job.serialize(), {}), (Words{"failed", "it does not run this command"})) << program;
    }
    EXPECT_EQ(work_on(RemoteJob{"other", step_of(Tool::Assembler, "ptxas")}.serialize(), {})[1],
              "it has another version of cukiln");
}

}  // namespace
}  // namespace cukiln::plan
