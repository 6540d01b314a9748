// cukiln is a static program, which cannot load NVRTC. It leaves that to this one.

#include "cli/commands.hpp"
#include "nvrtc/prepare.hpp"

int main(int argc, char** argv) {
    return cukiln::cli::run_main(argc, argv, [](const cukiln::Words& arguments) {
        cukiln::nvrtc::prepare(cukiln::nvrtc::Preparation::parse(cukiln::read_file(arguments.at(0))));
        return 0;
    });
}
