#include <array>
#include <atomic>
#include <cstdio>
#include <random>

#include "support/command_line.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/win32_windows.hpp"

namespace cukiln {
namespace {

using win32::Handle;

// A console's control handler can reach nothing else.
std::atomic<bool> was_interrupted = false;
std::atomic<const Canceller*> interrupt_canceller = nullptr;

BOOL WINAPI defer_interrupt(DWORD /*event*/) {
    was_interrupted = true;
    interrupt_canceller.load()->cancel();
    return TRUE;
}

HANDLE event_of(const Canceller& canceller) {
    return reinterpret_cast<HANDLE>(canceller.handle());  // NOLINT(performance-no-int-to-ptr)
}

[[noreturn]] void fail_to_run(const std::string& program, DWORD code = ::GetLastError()) {
    throw Error("cannot run {}: {}", program, win32::reason(code));
}

fs::path system_temporary_folder() {
    std::array<wchar_t, MAX_PATH + 1> folder{};
    ::GetTempPathW(static_cast<DWORD>(folder.size()), folder.data());
    return folder.data();
}

Handle open_for_child(const fs::path& path, DWORD access, DWORD disposition, DWORD flags) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    Handle file = win32::own(::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                           &inherited, disposition, flags, nullptr));
    if (!file) {
        const std::string reason = win32::reason();
        throw Error("cannot write {}: {}. Set TEMP and TMP to a folder that you can write to.", path.string(), reason);
    }
    return file;
}

/// A file rather than a pipe, which a server that a compiler leaves running would hold open.
Handle open_capture() {
    const std::string name = formatted("cukiln-{:x}-{:08x}.out", ::GetCurrentProcessId(), std::random_device{}());
    return open_for_child(system_temporary_folder() / name, GENERIC_READ | FILE_APPEND_DATA, CREATE_NEW,
                          FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

std::string captured_in(const Handle& file) {
    ::SetFilePointer(file.get(), 0, nullptr, FILE_BEGIN);
    return replace_all(win32::read_rest(file.get()).value_or(""), "\r\n", "\n");
}

std::wstring block_of(const Environment& environment) {
    std::wstring block;
    for (const auto& [name, value] : environment) {
        block.append(win32::wide(formatted("{}={}", name, value))).push_back(L'\0');
    }
    return block + L'\0';
}

/// Microsoft's tools and their look-alikes read UTF-16 with Windows' quoting. The others read it as GCC does.
std::string response_text(const Words& words) {
    const Words arguments(words.begin() + 1, words.end());
    if (one_of(program_name(words[0]), {"cl", "link", "lib", "clang-cl", "lld-link"})) {
        const std::wstring text = L'\xFEFF' + win32::wide(windows_line(arguments));
        return {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(wchar_t)};
    }
    std::string text;
    for (const std::string& word : arguments) {
        text += formatted("\"{}\"\n", replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\""));
    }
    return text;
}

/// A running program, in a job that holds all that it starts. The job is killed if cukiln dies first.
class Child {
public:
    /// `streams` are its input, output and errors. With none, it shares cukiln's own.
    Child(const std::string& name, Words words, const Environment& environment, std::vector<HANDLE> streams)
        : job_(::CreateJobObjectW(nullptr, nullptr)) {
        const ProgramSearch program = search_program(name, environment);
        if (!program.found) {
            fail_to_run(name, ERROR_FILE_NOT_FOUND);
        }
        words[0] = fs::path(program.path()).make_preferred().string();
        std::wstring line = win32::wide(windows_line(words));
        if (constexpr std::size_t longest_line = 32'000; line.size() > longest_line) {
            const fs::path file = response_folder_.emplace(system_temporary_folder()).path() / "arguments.rsp";
            write_file(file, response_text(words));
            line = win32::wide(windows_line({words[0], "@" + file.string()}));
        }
        kill_with_job(true);
        start(words[0], std::move(line), block_of(environment), streams);
    }

    ProcessResult wait(std::initializer_list<const Canceller*> cancellers) {
        std::vector<HANDLE> watched{process_.get()};
        for (const Canceller* canceller : cancellers) {
            if (canceller != nullptr) {
                watched.push_back(event_of(*canceller));
            }
        }
        if (::WaitForMultipleObjects(static_cast<DWORD>(watched.size()), watched.data(), FALSE, INFINITE) !=
            WAIT_OBJECT_0) {
            ::TerminateJobObject(job_.get(), STATUS_CONTROL_C_EXIT);
            ::TerminateProcess(process_.get(), STATUS_CONTROL_C_EXIT);
            ::WaitForSingleObject(process_.get(), INFINITE);
        }
        kill_with_job(false);  // MSVC leaves a server running that other builds share.
        DWORD code = 1;
        ::GetExitCodeProcess(process_.get(), &code);
        JOBOBJECT_BASIC_ACCOUNTING_INFORMATION usage{};
        ::QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &usage, sizeof usage, nullptr);
        return {
            .exit_code = static_cast<int>(code),
            .cpu_seconds = static_cast<double>(usage.TotalUserTime.QuadPart + usage.TotalKernelTime.QuadPart) / 1e7};
    }

private:
    void kill_with_job(bool kills) const {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags = kills ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0;
        ::SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    }

    void start(const std::string& program, std::wstring line, std::wstring variables, std::vector<HANDLE>& streams) {
        SIZE_T size = 0;
        ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
        std::vector<std::byte> attributes(size);
        STARTUPINFOEXW startup{.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
        ::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
        if (streams.empty()) {
            streams = {::GetStdHandle(STD_INPUT_HANDLE), ::GetStdHandle(STD_OUTPUT_HANDLE),
                       ::GetStdHandle(STD_ERROR_HANDLE)};
        } else {
            // Otherwise it would also inherit the files of programs that other threads are starting.
            ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                        static_cast<void*>(streams.data()), streams.size() * sizeof(HANDLE), nullptr,
                                        nullptr);
        }
        startup.StartupInfo = {.cb = sizeof startup,
                               .dwFlags = STARTF_USESTDHANDLES,
                               .hStdInput = streams[0],
                               .hStdOutput = streams[1],
                               .hStdError = streams[2]};
        PROCESS_INFORMATION started{};
        const BOOL is_started =
            ::CreateProcessW(win32::unlimited(program).c_str(), line.data(), nullptr, nullptr, TRUE,
                             CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                             variables.data(), nullptr, &startup.StartupInfo, &started);
        const DWORD code = ::GetLastError();
        ::DeleteProcThreadAttributeList(startup.lpAttributeList);
        if (is_started == 0) {
            fail_to_run(program, code);
        }
        process_.reset(started.hProcess);
        ::AssignProcessToJobObject(job_.get(), started.hProcess);
        ::ResumeThread(Handle(started.hThread).get());
    }

    std::optional<TemporaryFolder> response_folder_;
    Handle job_;
    Handle process_;
};

ProcessResult run(const Words& words, const Environment& environment, const Canceller* canceller,
                  const Canceller* interrupts) {
    const Handle in = open_for_child("NUL", GENERIC_READ, OPEN_EXISTING, 0);
    const Handle out = open_capture();
    const Handle err = open_capture();
    ProcessResult result =
        Child(words[0], words, environment, {in.get(), out.get(), err.get()}).wait({canceller, interrupts});
    result.output = {captured_in(out), captured_in(err)};
    return result;
}

/// Windows cannot replace a process, so this one waits. Ctrl-C reaches the program by itself, and is its own affair.
int stand_by(const std::string& program, const Words& words, const Environment& environment) {
    ::SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
    std::fflush(nullptr);
    return Child(program, words, environment, {}).wait({}).exit_code;
}

}  // namespace

bool is_program(const std::string& path) {
    const std::optional<Stamp> stamp = stamp_of(path);
    return stamp && !stamp->is_folder;
}

Canceller::Canceller() : handles_{reinterpret_cast<std::intptr_t>(::CreateEventW(nullptr, TRUE, FALSE, nullptr))} {
    if (handle() == 0) {
        throw Error("cannot create an event: {}", win32::reason());
    }
}

Canceller::~Canceller() { ::CloseHandle(event_of(*this)); }

void Canceller::cancel() const { ::SetEvent(event_of(*this)); }

ProcessResult run_process(const Words& words, const Environment& environment, const Canceller* canceller) {
    return run(words, environment, canceller, interrupt_canceller);
}

ProcessResult run_to_end(const Words& words, const Environment& environment) {
    return run(words, environment, nullptr, nullptr);
}

// A program's own file decides whether Windows randomises its addresses.
void fix_child_addresses() {}

void replace_process(const Words& words, const Environment& environment) {
    ::ExitProcess(static_cast<UINT>(stand_by(words[0], words, environment)));
}

// Windows keeps the file of a running program.
void replace_process_with_file(const std::string& file, const Words& words, const Environment& environment,
                               const std::function<void()>& clean_up) {
    const int exit_code = interrupted() ? 1 : stand_by(file, words, environment);
    clean_up();
    ::ExitProcess(static_cast<UINT>(exit_code));
}

void defer_interrupts() {
    static const Canceller canceller;
    if (interrupt_canceller.exchange(&canceller) == nullptr) {
        ::SetConsoleCtrlHandler(defer_interrupt, TRUE);
    }
}

bool interrupted() { return was_interrupted; }

void resume_interrupt() {
    if (interrupted()) {
        ::ExitProcess(STATUS_CONTROL_C_EXIT);
    }
}

}  // namespace cukiln
