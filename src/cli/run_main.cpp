#include <fmt/format.h>

#include "cli/commands.hpp"

namespace cukiln::cli {

int run_main(int argc, char** argv, int (*command)(const Words&)) {
    int exit_code = 1;
    try {
        exit_code = command(Words(argv + 1, argv + argc));
    } catch (const std::exception& error) {
        if (!interrupted()) {
            print({"", fmt::format("cukiln: error: {}\n", trim(error.what()))});
        }
    }
    resume_interrupt();
    return exit_code;
}

}  // namespace cukiln::cli
