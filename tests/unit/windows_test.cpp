#include <gtest/gtest.h>

#include "mutate.hpp"
#include "plan/command/cl_plan.hpp"
#include "plan/command/units.hpp"
#include "support/command_line.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view one_source_for_cl = R"(#$ CICC_PATH=C:/cuda/nvvm/bin
a.cu
nvcc warning : about an option
#$ cl.exe /std:c++17 > "C:/T 1/tmpxft_00000020_00000000-6_a.ii" -nologo -E -TP -O2 -I"s" -D "A=\"b c\"" -FI "h.h" "a.cu" 2>C:/T/tmpxft_00000020_00000000-9_stderr
#$ ""%CICC_PATH%\cicc" --module_id_file_name "C:/T 1/tmpxft_00000020_00000000-5_a.module_id" "C:\T 1\tmpxft_00000020_00000000-6_a.ii" -o "a.ptx""
#$ erase C:/T 1/tmpxft_00000020_00000000-4_a.fatbin
#$ cl.exe -Fo"out dir/b.obj" -c -TC -Zi "b.c"
)";

std::optional<Plan> parse_for_cl(std::string_view text) {
    const Invocation invocation{.host_compiler = "clang", .optimisation = "3", .system_folders = {"s"}};
    return parse_cl_plan(text, "cl", invocation, {}, [](std::string word) { return word; });
}

TEST(ClPlan, TakesTheFormThatItHasOnLinux) {
    const Plan plan = parse_for_cl(one_source_for_cl).value_or(Plan{});
    ASSERT_EQ(plan.steps.size(), 3U);
    EXPECT_EQ(plan.steps[0].words, (Words{"clang", "-std=c++17", "-E", "-x", "c++", "-O3", "-isystem", "s", "-D",
                                          "A=\"b c\"", "-include", "h.h", "a.cu", "-o", "<work>/6_a.ii"}));
    EXPECT_EQ(plan.steps[1].tool, Tool::DeviceCompiler);
    EXPECT_EQ(plan.steps[1].input(), plan.steps[0].output());
    EXPECT_EQ(plan.steps[2].words, (Words{"clang", "-c", "-x", "c", "-g", "b.c", "-o", "out dir/b.obj"}));
    EXPECT_EQ(plan.warnings, "nvcc warning : about an option\n");
    EXPECT_FALSE(parse_for_cl("#$ other > file\n"));
}

TEST(ClPlan, SurvivesMutatedText) {
    const std::vector<std::string_view> insertions = split("\" \"\" \\ > 2> -Fo :/ // \n#$ \n tmpxft_ cl", " ");
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    int understood = 0;
    for (int round = 0; round < fuzz_rounds(); ++round) {
        const std::optional<Plan> plan = parse_for_cl(mutate(std::string(one_source_for_cl), insertions, random));
        understood += plan && find_units(*plan) ? 1 : 0;
    }
    EXPECT_GT(understood, fuzz_rounds() / 50);
}

TEST(WindowsLine, FollowsMicrosoftsRules) {
    EXPECT_EQ(split_windows_line(R"(a\\b "c d"e f\"g h\\"i j" "k""l" "" m\\\"n)"),
              (Words{R"(a\\b)", "c de", "f\"g", R"(h\i j)", "k\"l", "", R"(m\"n)"}));
}

TEST(WindowsLine, AnyWordsComeBack) {
    constexpr std::string_view characters = "a \t\n\"\\";
    std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < fuzz_rounds(); ++round) {
        Words words(3);
        for (int count = 0; count < 12; ++count) {
            words[random() % words.size()] += characters[random() % characters.size()];
        }
        ASSERT_EQ(split_windows_line(windows_line(words)), words);
    }
}

}  // namespace
}  // namespace cukiln::plan
