#include "cli/commands.hpp"

int main(int argc, char** argv) {
    return cukiln::cli::run_main(
        argc, argv, [](const cukiln::Words& arguments) { return cukiln::cli::nvcc_command("nvcc", arguments); });
}
