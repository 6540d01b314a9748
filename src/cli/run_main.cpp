#include "cli/commands.hpp"
#include "support/format.hpp"
#include "support/os.hpp"

namespace cukiln::cli {

int run_main(int argc, char** argv, int (*command)(const Words&)) {
    int exit_code = 1;
    try {
        const Words arguments = own_arguments(argc, argv);
        exit_code = command(os::is_windows || (arguments.size() == 1 && arguments[0].starts_with('@'))
                                ? with_response_files(arguments)
                                : arguments);
    } catch (const std::exception& error) {
        if (!interrupted()) {
            print({"", formatted("cukiln: error: {}\n", trim(error.what()))});
        }
    }
    resume_interrupt();
    return exit_code;
}

}  // namespace cukiln::cli
