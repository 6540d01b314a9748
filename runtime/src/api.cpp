// The C API. Each function checks its pointers, and turns every exception into a status and a message.

#include <array>

#include "failure.hpp"
#include "program.hpp"
#include "support/format.hpp"
#include "toolchain/version.hpp"

namespace {

using namespace cukiln;
using runtime::Program;
using runtime::StatusError;

// Plain bytes, since MinGW runs a thread's destructors too late.
thread_local std::array<char, 2048> last_message{};

cukiln_status fail(cukiln_status status, std::string_view message) {
    last_message.at(message.copy(last_message.data(), last_message.size() - 1)) = '\0';
    return status;
}

template <typename Work>
cukiln_status guarded(Work work) noexcept {
    try {
        work();
        return CUKILN_OK;
    } catch (const StatusError& error) {
        return fail(error.status, error.what());
    } catch (const std::exception& error) {
        return fail(CUKILN_FAILED, error.what());
    } catch (...) {
        return fail(CUKILN_FAILED, cukiln_gpu_message(CUKILN_FAILED));
    }
}

template <typename T>
T* given(T* pointer) {
    if (pointer == nullptr) {
        throw StatusError(CUKILN_INVALID_VALUE, "a pointer that was given to libcukiln is null.");
    }
    return pointer;
}

template <typename Edit>
cukiln_status change(cukiln_program* program, Edit edit) {
    return guarded([&] { given(program)->change(edit); });
}

}  // namespace

const char* cukiln_message() { return last_message.data(); }

cukiln_status cukiln_program_from_text(const char* name, const char* source, cukiln_program** program) {
    return guarded([&] {
        *given(program) = nullptr;
        *program = new cukiln_program(Program::Recipe{{given(name), nvrtc::checked_source(name, given(source))}});
    });
}

cukiln_status cukiln_program_from_file(const char* path, cukiln_program** program) {
    return guarded([&] {
        *given(program) = nullptr;
        *program =
            new cukiln_program(Program::Recipe{{fs::absolute(given(path)).string(), nvrtc::read_source(path)}, true});
    });
}

void cukiln_program_release(cukiln_program* program) { delete program; }

cukiln_status cukiln_program_define(cukiln_program* program, const char* name, const char* value) {
    return change(program, [&](Program::Recipe& recipe) {
        nvrtc::check_define(given(name), given(value));
        recipe.job.defines[name] = value;
    });
}

cukiln_status cukiln_program_header(cukiln_program* program, const char* name, const char* text) {
    return change(program, [&](Program::Recipe& recipe) {
        std::string checked = nvrtc::checked_source(given(name), given(text));
        recipe.job.headers[name] = std::move(checked);
    });
}

cukiln_status cukiln_program_option(cukiln_program* program, const char* option) {
    return change(program, [&](Program::Recipe& recipe) {
        if (starts_with_any(given(option), {"-arch", "--gpu-architecture"})) {
            throw StatusError(CUKILN_INVALID_VALUE, "choose the GPU with cukiln_program_architecture.");
        }
        recipe.job.options.emplace_back(option);
    });
}

cukiln_status cukiln_program_instance(cukiln_program* program, const char* expression) {
    return change(program, [&](Program::Recipe& recipe) { recipe.job.instances.emplace_back(given(expression)); });
}

cukiln_status cukiln_program_architecture(cukiln_program* program, const char* architecture) {
    return change(program, [&](Program::Recipe& recipe) {
        const std::string name = replace_all(given(architecture), "sm_", "");
        if (!toolchain::is_architecture(name)) {
            throw StatusError(CUKILN_INVALID_VALUE,
                              formatted("'{}' is not an architecture such as 90 or 90a.", architecture));
        }
        recipe.job.architecture = name;
    });
}

cukiln_status cukiln_program_link_file(cukiln_program* program, const char* path) {
    return change(program,
                  [&](Program::Recipe& recipe) { recipe.linked_files.push_back(fs::absolute(given(path)).string()); });
}

cukiln_status cukiln_program_link_memory(cukiln_program* program, const char* name, const void* bytes, size_t size) {
    return change(program, [&](Program::Recipe& recipe) {
        recipe.job.linked.emplace_back(given(name), std::string(static_cast<const char*>(given(bytes)), size));
    });
}

cukiln_status cukiln_program_start(cukiln_program* program) {
    return guarded([&] { given(program)->start(); });
}

int cukiln_program_is_ready(cukiln_program* program) { return program != nullptr && program->is_ready() ? 1 : 0; }

cukiln_status cukiln_program_compile(cukiln_program* program) {
    return guarded([&] { given(program)->compile(); });
}

cukiln_status cukiln_program_refresh(cukiln_program* program, int* changed) {
    bool is_new = false;
    const cukiln_status status = guarded([&] { is_new = given(program)->refresh(); });
    if (changed != nullptr) {
        *changed = is_new ? 1 : 0;
    }
    return status;
}

const char* cukiln_program_log(cukiln_program* program) {
    const char* log = "";
    guarded([&] { log = given(program)->diagnostics().log().c_str(); });
    return log;
}

size_t cukiln_program_diagnostics(cukiln_program* program, const cukiln_diagnostic** diagnostics) {
    size_t count = 0;
    guarded([&] {
        const std::vector<cukiln_diagnostic>& list = given(program)->diagnostics().list();
        *given(diagnostics) = list.data();
        count = list.size();
    });
    return count;
}

cukiln_status cukiln_program_kernel(cukiln_program* program, const char* name, cukiln_kernel** kernel) {
    return guarded([&] {
        *given(kernel) = nullptr;
        *kernel = &given(program)->kernel(given(name));
    });
}

cukiln_status cukiln_program_variable(cukiln_program* program, const char* name, void** address, size_t* bytes) {
    return guarded([&] { given(program)->locate(given(name), given(address), bytes); });
}

cukiln_status cukiln_kernel_launch(cukiln_kernel* kernel, cukiln_launch launch, const cukiln_argument* arguments,
                                   size_t count) {
    return guarded(
        [&] { given(kernel)->program->launch(*kernel, launch, {count == 0 ? arguments : given(arguments), count}); });
}
