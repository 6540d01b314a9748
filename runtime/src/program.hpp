#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "diagnostics.hpp"
#include "module.hpp"

namespace cukiln::runtime {
class Program;
}

struct cukiln_kernel {
    cukiln::runtime::Program* program = nullptr;
    cukiln::runtime::Module::Kernel* current = nullptr;  ///< In the program's module.
};

namespace cukiln::runtime {

class Program {
public:
    /// What a program is made from. Its files are read anew by each refresh.
    struct Recipe {
        nvrtc::Job job;
        bool is_file = false;
        Words linked_files;
    };

    explicit Program(Recipe recipe) : recipe_(std::move(recipe)) {}

    /// An error here also fails the compile, so that callers need to check only that.
    void change(const std::function<void(Recipe&)>& edit);
    void start();
    [[nodiscard]] bool is_ready() const { return is_ready_; }
    void compile();
    /// True if there is new code.
    bool refresh();
    const Diagnostics& diagnostics();

    cukiln_kernel& kernel(std::string_view name);
    void locate(std::string_view name, void** address, std::size_t* bytes);
    void launch(const cukiln_kernel& kernel, const cukiln_launch& how, std::span<const cukiln_argument> arguments);

private:
    /// Ends the time for changes, and settles the GPU while the caller's thread is the current one.
    void close();
    /// Returns whether there is new code, and leaves what went wrong in `failure_`.
    bool build();

    std::mutex build_mutex_;  ///< Held for a whole compile. It guards these:
    Recipe recipe_;
    bool is_closed_ = false;
    std::optional<Digest> built_;
    std::exception_ptr failure_;
    std::atomic<bool> is_ready_ = false;

    std::mutex use_mutex_;  ///< Held for moments, so that launches go on during a refresh. It guards these:
    std::shared_ptr<Module> module_;
    std::unique_ptr<Diagnostics> diagnostics_;
    std::map<std::string, cukiln_kernel, std::less<>> kernels_;

    std::jthread worker_;
};

}  // namespace cukiln::runtime

struct cukiln_program : cukiln::runtime::Program {
    using Program::Program;
};
