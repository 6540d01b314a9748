#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "support/descriptor_posix.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace cukiln {
namespace {

// A signal handler can reach nothing else.
std::atomic<int> deferred_signal = 0;
std::atomic<const Canceller*> interrupt_canceller = nullptr;

extern "C" void defer_signal(int number) {
    deferred_signal = number;
    interrupt_canceller.load()->cancel();
}

std::array<int, 2> open_pipe(int flags) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC | flags) != 0) {
        throw Error("cannot create a pipe: {}", std::generic_category().message(errno));
    }
    return ends;
}

std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) {
        pointers.push_back(word.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

Words assignments_in(const Environment& environment) {
    Words variables;
    for (const auto& [name, value] : environment) {
        variables.push_back(formatted("{}={}", name, value));
    }
    return variables;
}

/// The child leads a process group, so that killing it also reaches the programs that a compiler driver starts.
pid_t spawn(Words words, const Environment& environment, int out, int err) {
    const ProgramSearch program = search_program(words[0], environment);
    Words variables = assignments_in(environment);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    ::posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    ::posix_spawnattr_init(&attributes);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t pid = 0;
    const int code = !program.found ? ENOENT
                                    : ::posix_spawn(&pid, program.path().c_str(), &actions, &attributes,
                                                    pointers_to(words).data(), pointers_to(variables).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        throw Error("cannot run {}: {}", words[0], std::generic_category().message(code));
    }
    return pid;
}

/// Reads until both pipes close, which is when the child and everything that it started are gone.
void collect(pid_t pid, int out, int err, const Canceller* canceller, const Canceller* interrupts, Output& output) {
    const auto watch = [](std::intptr_t fd) { return pollfd{static_cast<int>(fd), POLLIN, 0}; };
    std::array<pollfd, 4> watched{watch(out), watch(err), watch(canceller != nullptr ? canceller->handle() : -1),
                                  watch(interrupts != nullptr ? interrupts->handle() : -1)};
    std::array<char, 16384> buffer{};
    while (watched[0].fd >= 0 || watched[1].fd >= 0) {
        if (::poll(watched.data(), watched.size(), -1) < 0) {
            continue;
        }
        if (watched[2].revents != 0 || watched[3].revents != 0) {
            ::kill(-pid, SIGKILL);
            watched[2].fd = watched[3].fd = -1;
        }
        for (const std::size_t stream : {0U, 1U}) {
            if (watched[stream].revents == 0) {
                continue;
            }
            if (const ssize_t count = ::read(watched[stream].fd, buffer.data(), buffer.size()); count > 0) {
                (stream == 0 ? output.out : output.err).append(buffer.data(), static_cast<std::size_t>(count));
            } else if (count == 0 || errno != EINTR) {
                watched[stream].fd = -1;
            }
        }
    }
}

ProcessResult run(const Words& words, const Environment& environment, const Canceller* canceller,
                  const Canceller* interrupts) {
    const auto [out_reader, out_writer] = open_pipe(0);
    const Descriptor out(out_reader);
    Descriptor child_out(out_writer);
    const auto [err_reader, err_writer] = open_pipe(0);
    const Descriptor err(err_reader);
    Descriptor child_err(err_writer);
    const pid_t pid = spawn(words, environment, out_writer, err_writer);
    child_out.close();
    child_err.close();

    ProcessResult result;
    collect(pid, out.get(), err.get(), canceller, interrupts, result.output);
    int status = 0;
    rusage usage{};
    while (::wait4(pid, &status, 0, &usage) < 0) {
        if (errno != EINTR) {
            throw Error("cannot wait for {}: {}", words[0], std::generic_category().message(errno));
        }
    }
    const auto seconds = [](const timeval& time) {
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    result.cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result.exit_code = result.signal != 0 ? 128 + result.signal : WEXITSTATUS(status);
    return result;
}

}  // namespace

bool NameOrder::operator()(std::string_view first, std::string_view second) const { return first < second; }

Environment current_environment() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    return environment;
}

bool is_program(const std::string& path) {
    const std::optional<Stamp> stamp = stamp_of(path);
    return stamp && !stamp->is_folder && ::access(path.c_str(), X_OK) == 0;
}

void print(const Output& output) {
    std::fwrite(output.out.data(), 1, output.out.size(), stdout);
    std::fflush(stdout);
    std::fwrite(output.err.data(), 1, output.err.size(), stderr);
}

Canceller::Canceller() { std::ranges::copy(open_pipe(O_NONBLOCK), handles_.begin()); }

Canceller::~Canceller() {
    for (const std::intptr_t end : handles_) {
        ::close(static_cast<int>(end));
    }
}

void Canceller::cancel() const {
    [[maybe_unused]] const ssize_t count = ::write(static_cast<int>(handles_[1]), "x", 1);
}

ProcessResult run_process(const Words& words, const Environment& environment, const Canceller* canceller) {
    return run(words, environment, canceller, interrupt_canceller);
}

ProcessResult run_to_end(const Words& words, const Environment& environment) {
    return run(words, environment, nullptr, nullptr);
}

void fix_child_addresses() { ::personality(static_cast<unsigned long>(::personality(0xffffffff)) | ADDR_NO_RANDOMIZE); }

void replace_process(const Words& words, const Environment& environment) {
    Words copy = words;
    Words variables = assignments_in(environment);
    std::fflush(nullptr);
    ::execvpe(copy[0].c_str(), pointers_to(copy).data(), pointers_to(variables).data());
    throw Error("cannot run {}: {}", words[0], std::generic_category().message(errno));
}

void replace_process_with_file(const std::string& file, const Words& words, const Environment& environment,
                               const std::function<void()>& clean_up) {
    const Descriptor program(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    clean_up();
    Words copy = words;
    Words variables = assignments_in(environment);
    std::fflush(nullptr);
    ::fexecve(program.get(), pointers_to(copy).data(), pointers_to(variables).data());
    throw Error("cannot run {}: {}", file, std::generic_category().message(errno));
}

std::size_t terminal_columns() {
    constexpr std::size_t usual = 80;
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ? 0 : size.ws_col > 0 ? size.ws_col : usual;
}

void defer_interrupts() {
    static const Canceller canceller;
    interrupt_canceller = &canceller;
    std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, children leave no exit status.
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
        if (std::signal(number, defer_signal) == SIG_IGN) {
            std::signal(number, SIG_IGN);
        }
    }
}

bool interrupted() { return deferred_signal != 0; }

void resume_interrupt() {
    if (interrupted()) {
        std::signal(deferred_signal, SIG_DFL);
        std::raise(deferred_signal);
    }
}

Words own_arguments(int argc, char** argv) { return {argv + 1, argv + argc}; }

std::string own_program_path() {
    std::error_code ignored;
    return fs::read_symlink("/proc/self/exe", ignored).string();
}

}  // namespace cukiln
