#include <gtest/gtest.h>

#include "inspect/findings.hpp"
#include "inspect/summary.hpp"
#include "mutate.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln {
namespace {

/// Changes bytes in place, mostly near the ends, where the tables are.
std::string damaged(std::string bytes, std::mt19937& random) {
    for (auto edits = 1 + (random() % 6); edits > 0; --edits) {
        const std::size_t at = random() % std::min<std::size_t>(bytes.size(), random() % 2 == 0 ? 1500 : bytes.size());
        bytes[random() % 2 == 0 ? at : bytes.size() - 1 - at] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
    }
    bytes.resize(random() % 10 == 0 ? random() % bytes.size() : bytes.size());
    return bytes;
}

// tests/test_doctor.py makes the files with real tools, and names their folder.
TEST(Readers, GiveAResultOrAnErrorForAnyDamage) {
    const char* const folder = std::getenv("CUKILN_FUZZ_FILES");
    if (folder == nullptr) {
        GTEST_SKIP() << "runs from tests/test_doctor.py";
    }
    std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed)
    for (const std::string& name : names_in(folder)) {
        const std::string whole = read_file(fs::path(folder) / name);
        int errors = 0;
        for (int round = 0; round < fuzz_rounds(); ++round) {
            const std::string bytes = damaged(whole, random);
            try {
                inspect::text_of(inspect::summary_of(name, bytes, {}));
                inspect::check_link(inspect::read_binaries(name, bytes));
            } catch (const Error&) {
                ++errors;
            }
        }
        EXPECT_GT(errors, 0) << name;
        EXPECT_LT(errors, fuzz_rounds()) << name;
    }
}

}  // namespace
}  // namespace cukiln
