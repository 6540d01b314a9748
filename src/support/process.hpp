#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "support/text.hpp"

namespace cukiln {

/// Windows ignores the case of a variable's name.
struct NameOrder {
    using is_transparent = void;
    bool operator()(std::string_view first, std::string_view second) const;
};

using Environment = std::map<std::string, std::string, NameOrder>;

Environment current_environment();

/// Empty if the variable is not set.
inline std::string value_of(const Environment& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found == environment.end() ? "" : found->second;
}

/// Makes the programs that get this environment keep their temporary files in `folder`.
void use_temporary_folder(Environment& environment, const std::string& folder);

/// Every path at which PATH has `name` looked for, up to the first program. `found` is false if there is none.
struct ProgramSearch {
    Words candidates;
    bool found = false;

    [[nodiscard]] const std::string& path() const { return candidates.back(); }
};

ProgramSearch search_program(const std::string& name, const Environment& environment);
Words path_folders(const Environment& environment);
bool is_program(const std::string& path);

/// With the ending that programs have on this system, if it lacks that.
std::string program_file(std::string_view name);
/// Without its folder and that ending, and on Windows in lower case.
std::string program_name(std::string_view path);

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
    /// What to wait on: the reading end of a pipe, or an event.
    [[nodiscard]] std::intptr_t handle() const { return handles_[0]; }

private:
    std::array<std::intptr_t, 2> handles_{};
};

/// Runs a program with no input. Cancelling it, or an interrupt, kills it and all that it started.
/// Words that are too many for Windows go in a response file.
ProcessResult run_process(const Words& words, const Environment& environment, const Canceller* canceller = nullptr);

/// For a program that ends at once, and would leave files behind if it were killed.
ProcessResult run_to_end(const Words& words, const Environment& environment);

/// Asks that the programs which this thread starts get the same memory addresses on every run.
void fix_child_addresses();

/// Becomes another program.
[[noreturn]] void replace_process(const Words& words, const Environment& environment);

/// Becomes the program in `file`, and runs `clean_up` as soon as that may delete the file.
[[noreturn]] void replace_process_with_file(const std::string& file, const Words& words, const Environment& environment,
                                            const std::function<void()>& clean_up);

/// The width of the terminal that errors go to. 0 if they go elsewhere.
std::size_t terminal_columns();

/// From now on, Ctrl-C and its kin only cancel running processes, so that the stack can unwind and clean up.
void defer_interrupts();
bool interrupted();
/// Dies of the deferred interrupt, if there was one.
void resume_interrupt();

/// The words after the running program's name, given what `main` was given.
Words own_arguments(int argc, char** argv);

/// The running program's own file.
std::string own_program_path();

}  // namespace cukiln
