#include <gtest/gtest.h>

#include "mutate.hpp"
#include "plan/command/escape.hpp"
#include "plan/command/host_options.hpp"
#include "plan/command/inputs.hpp"
#include "plan/command/units.hpp"
#include "support/error.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view one_source = R"plan(nvcc warning : something
#$ CICC_PATH=/cuda/nvvm/bin
#$ gcc -E -x c++ -D "A=\"a b\"" "k.cu" -o "/tmp/tmpxft_0000abcd_00000000-5_k.cpp4.ii"
#$ cudafe++ --gen_c_file_name "/tmp/tmpxft_0000abcd_00000000-6_k.cudafe1.cpp" --stub_file_name "tmpxft_0000abcd_00000000-6_k.stub.c" --gen_module_id_file --module_id_file_name "/tmp/tmpxft_0000abcd_00000000-4_k.module_id" "/tmp/tmpxft_0000abcd_00000000-5_k.cpp4.ii"
#$ gcc -D__CUDA_ARCH__=900 -E -x c++ "k.cu" -o "/tmp/tmpxft_0000abcd_00000000-9_k.cpp1.ii"
#$ -- Filter Dependencies -- > k.d
#$ "$CICC_PATH/cicc" -arch compute_90 --include_file_name "tmpxft_0000abcd_00000000-3_k.fatbin.c" --module_id_file_name "/tmp/tmpxft_0000abcd_00000000-4_k.module_id" --stub_file_name "/tmp/tmpxft_0000abcd_00000000-6_k.stub.c" "/tmp/tmpxft_0000abcd_00000000-9_k.cpp1.ii" -o "/tmp/tmpxft_0000abcd_00000000-6_k.ptx" > /tmp/tmpxft_0000abcd_00000000-9_out 2>/tmp/tmpxft_0000abcd_00000000-9_err
#$ ptxas -arch=sm_90 "/tmp/tmpxft_0000abcd_00000000-6_k.ptx" -o "/tmp/tmpxft_0000abcd_00000000-10_k.cubin"
#$ fatbinary "--image3=kind=elf,sm=90,file=/tmp/tmpxft_0000abcd_00000000-10_k.cubin" --embedded-fatbin="/tmp/tmpxft_0000abcd_00000000-3_k.fatbin.c"
#$ rm /tmp/tmpxft_0000abcd_00000000-3_k.fatbin
#$ gcc -c -x c++ "/tmp/tmpxft_0000abcd_00000000-6_k.cudafe1.cpp" -o "/tmp/tmpxft_0000abcd_00000000-11_k.o"
#$ "`gcc -print-prog-name=ar`" cr "k.a" "/tmp/tmpxft_0000abcd_00000000-11_k.o"
)plan";

std::optional<Plan> parse(std::string_view text) {
    return parse_plan(text, {}, [](const Words&) { return "ar"; });
}

TEST(Plan, ReadsStepsAndGroupsThem) {
    const Plan plan = parse(one_source).value_or(Plan{});
    ASSERT_EQ(plan.steps.size(), 9U);
    EXPECT_EQ(plan.warnings, "nvcc warning : something\n");
    EXPECT_EQ(plan.steps[0].value("-D"), "A=\"a b\"");
    EXPECT_EQ(plan.steps[4].words.front(), "/cuda/nvvm/bin/cicc");
    EXPECT_EQ(plan.steps[4].words.back(), "<work>/6_k.ptx");
    EXPECT_EQ(plan.steps[8].words, (Words{"ar", "cr", "k.a", "<work>/11_k.o"}));

    const std::vector<Unit> units = find_units(plan).value_or(std::vector<Unit>{});
    ASSERT_EQ(units.size(), 1U);
    EXPECT_EQ(units[0].source, "k.cu");
    EXPECT_EQ(units[0].steps, (std::vector<StepId>{0, 1, 2, 3, 4, 5, 6, 7}));
    const auto needs = find_needs(plan, units);
    EXPECT_EQ(needs[4], std::vector<StepId>{2}) << "cicc does not wait for cudafe++";
    EXPECT_EQ(needs[8], std::vector<StepId>{7});
}

TEST(Plan, RefusesWhatNeedsAShell) {
    for (const std::string_view line :
         {"#$ gcc a | b", "#$ gcc $(id)", "#$ gcc `id`", "#$ gcc \"open", "#$ gcc *.o", "#$ gcc a > out", "#$ a; b"}) {
        EXPECT_FALSE(parse(line)) << line;
    }
}

TEST(Plan, SurvivesMutatedText) {
    const std::vector<std::string_view> insertions =
        split("\" ' ` $ ${ \\ > 2> -o -E -c \n#$ \n tmpxft_ --stub_file_name = cicc", " ");
    std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
    int understood = 0;
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const Plan plan = parse(mutate(std::string(one_source), insertions, random)).value_or(Plan{});
        if (const std::optional<std::vector<Unit>> units = find_units(plan); units && !units->empty()) {
            ++understood;
            const auto needs = find_needs(plan, *units);
            for (StepId id = 0; id < needs.size(); ++id) {
                EXPECT_TRUE(std::ranges::all_of(needs[id], [&](StepId need) { return need < id; }));
                EXPECT_EQ(plan.steps[id].stable_words().size(), plan.steps[id].words.size());
            }
        }
    }
    EXPECT_GT(understood, fuzz_rounds() / 50);
}

TEST(Options, SplitsOwnOptionsFromNvccs) {
    const Invocation invocation =
        parse_invocation({"-c", "a$.cu", "--cukiln-jobs=3", "-Xcompiler", "-v", "-o", "b.o", "-MMD"},
                         {{"CUKILN_FLAGS", "--cukiln-times"}});
    EXPECT_EQ(invocation.arguments, (Words{"-c", "a$.cu", "-Xcompiler", "-v", "-o", "b.o", "-MMD"}));
    EXPECT_FALSE(invocation.plan_arguments[1].contains("$"));
    EXPECT_EQ(unescape_path(invocation.plan_arguments[1]), "a$.cu");
    EXPECT_EQ(invocation.bypass, "") << "-v is the value of -Xcompiler";
    EXPECT_EQ(invocation.jobs, 3U);
    EXPECT_TRUE(invocation.print_times);
    EXPECT_EQ(invocation.dependencies, DependencyMode::WithoutSystem);
    EXPECT_THROW(parse_invocation({"--cukiln-tims"}, {}), Error);
    EXPECT_THROW(parse_invocation({"--cukiln-jobs=none"}, {}), Error);
}

TEST(HostOptions, AnUnknownOptionIsTakenToDependOnPositions) {
    const auto mode = [](const std::string& option) {
        return classify_host_options({{Tool::HostCompiler, {"gcc", "-c", option}}}).mode;
    };
    EXPECT_EQ(mode("-fPIC"), HostMode::Plain);
    EXPECT_EQ(mode("-fbrand-new"), HostMode::Positions);
    EXPECT_EQ(mode("-fplugin=x.so"), HostMode::SideEffects);
    EXPECT_EQ(mode("-fprofile-use"), HostMode::SideEffects);
    EXPECT_EQ(mode("-fkeep-inline-functions"), HostMode::Unsupported);
}

TEST(Inputs, EscapesPathsForMake) {
    const Inputs inputs = find_inputs("# 0 \"a b.cu\"\n# 1 \"$#.h\" 1\n# 2 \"a b.cu\" 2\n# 1 \"/usr/s.h\" 1 3\n");
    EXPECT_EQ(dependency_rule(inputs, {.dependencies = DependencyMode::WithoutSystem}),
              "a\\ b.o : a\\ b.cu \\\n    $$\\#.h\n");
}

}  // namespace
}  // namespace cukiln::plan
