#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "support/text.hpp"

namespace cukiln {

using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

/// Empty if the variable is not set.
inline std::string value_of(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? "" : found->second;
}

/// Every path at which PATH has `name` looked for, up to the first program. `found` is false if there is none.
struct ProgramSearch {
    Words candidates;
    bool found = false;

    [[nodiscard]] const std::string& path() const { return candidates.back(); }
};

ProgramSearch search_program(const std::string& name, const Environment& environment);

/// What a program printed.
struct Output {
    std::string out;
    std::string err;

    [[nodiscard]] bool empty() const { return out.empty() && err.empty(); }
    Output& operator+=(const Output& more) {
        out += more.out;
        err += more.err;
        return *this;
    }
};

void print(const Output& output);

struct ProcessResult {
    int exit_code = 0;  ///< 128 plus the signal, if one ended it.
    int signal = 0;
    Output output;
    double cpu_seconds = 0;
};

/// Stops the processes that were started with it. Any thread may trigger it.
class Canceller {
public:
    Canceller();
    Canceller(const Canceller&) = delete;
    Canceller& operator=(const Canceller&) = delete;
    ~Canceller();

    void cancel() const;
    [[nodiscard]] int handle() const { return pipe_[0]; }

private:
    std::array<int, 2> pipe_{};
};

/// Runs a program with no input. Cancelling it, or an interrupt, kills it and all that it started.
ProcessResult run_process(const Words& words, const Environment& environment, const Canceller* canceller = nullptr);

/// For a program that ends at once, and would leave files behind if it were killed.
ProcessResult run_to_end(const Words& words, const Environment& environment);

/// Asks that the programs which this thread starts get the same memory addresses on every run.
void fix_child_addresses();

/// Becomes another program.
[[noreturn]] void replace_process(const Words& words);

/// Becomes the program in `file`, after `prepare` has run. That may delete the file.
[[noreturn]] void replace_process_with_file(const std::string& file, Words words, const Environment& environment,
                                            const std::function<void()>& prepare);

/// The width of the terminal that errors go to. 0 if they go elsewhere.
std::size_t terminal_columns();

/// From now on, Ctrl-C and its kin only cancel running processes, so that the stack can unwind and clean up.
void defer_interrupts();
bool interrupted();
/// Dies of the deferred interrupt, if there was one.
void resume_interrupt();

/// The running program's own file.
std::string own_program_path();

}  // namespace cukiln
