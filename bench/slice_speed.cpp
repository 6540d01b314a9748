// Times the slicer on a preprocessed file, and on ten copies of it in a row.

#include <chrono>
#include <print>

#include "cli/commands.hpp"
#include "slice/slicer.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace {

using namespace cukiln;

double best_seconds(const std::string& text, const std::string& toolkit) {
    const slice::Options options{.is_toolkit_file = [&](const std::string& path) { return path.starts_with(toolkit); }};
    double best = 1e9;
    for (int run = 0; run < 5; ++run) {
        const auto start = std::chrono::steady_clock::now();
        const std::unique_ptr<slice::Slicer> slicer = slice::Slicer::create(text, options);
        if (!slicer || slicer->text(slicer->slice({.program = true})).empty()) {
            throw Error("the file cannot be sliced");
        }
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

int report(const Words& arguments) {
    if (arguments.size() != 2) {
        throw Error("usage: slice-speed FILE.cpp4.ii TOOLKIT_FOLDER");
    }
    const std::string once = read_file(arguments[0]);
    for (const int copies : {1, 10}) {
        std::string text;
        for (int copy = 0; copy < copies; ++copy) {
            text += once;
        }
        const double megabytes = static_cast<double>(text.size()) / 1e6;
        std::print("{:7.1f} MB: {:4.0f} MB/s\n", megabytes, megabytes / best_seconds(text, arguments[1]));
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) { return cli::run_main(argc, argv, report); }
