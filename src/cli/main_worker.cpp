// What distccd runs for a client. It does nothing else, so that it can be the only program that distccd allows.

#include "cache/store.hpp"
#include "cli/commands.hpp"
#include "plan/team/remote_job.hpp"
#include "support/error.hpp"

int main(int argc, char** argv) {
    using namespace cukiln;
    return cli::run_main(argc, argv, [](const Words& arguments) {
        if (arguments.size() != 4 || arguments[0] != "-c" || arguments[2] != "-o") {
            throw Error("distccd runs this program for cukiln's clients, as: cukiln-worker -c JOB -o RESULT");
        }
        defer_interrupts();
        write_file(arguments[3],
                   cache::encode_entry({}, plan::work_on(read_file(arguments[1]), current_environment())));
        return 0;
    });
}
