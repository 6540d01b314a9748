// libcukiln for C++11 and later: <cukiln/cukiln.h> with ownership, typed launches, and exceptions in place of statuses.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "cukiln.h"

namespace cukiln {

class Failure : public std::runtime_error {
public:
    Failure(cukiln_status code, const char* message) : std::runtime_error(message), status(code) {}
    cukiln_status status;
};

/// For the calls whose names start with cukiln_gpu_.
inline void check(cukiln_status status) {
    if (status != CUKILN_OK) {
        throw Failure(status, cukiln_gpu_message(status));
    }
}

namespace detail {

inline void check(cukiln_status status) {
    if (status != CUKILN_OK) {
        throw Failure(status, cukiln_message());
    }
}

template <typename T>
cukiln_argument argument(const T& value) {
    static_assert(!std::is_array<T>::value && std::is_trivially_destructible<T>::value,
                  "a kernel takes numbers, pointers to GPU memory and plain structs");
    const bool is_integer = std::is_integral<T>::value || std::is_pointer<T>::value;
    return {&value, sizeof(T), std::is_floating_point<T>::value ? 'f' : is_integer ? 'i' : '\0'};
}

}  // namespace detail

/// It keeps its program alive.
class Kernel {
public:
    Kernel(std::shared_ptr<cukiln_program> program, cukiln_kernel* kernel)
        : program_(std::move(program)), kernel_(kernel) {}

    template <typename... Arguments>
    void operator()(const cukiln_launch& launch, const Arguments&... arguments) const {
        const cukiln_argument list[] = {detail::argument(arguments)..., cukiln_argument()};
        detail::check(cukiln_kernel_launch(kernel_, launch, list, sizeof...(Arguments)));
    }

private:
    std::shared_ptr<cukiln_program> program_;
    cukiln_kernel* kernel_;
};

/// Copies share one program.
class Program {
public:
    explicit Program(const std::string& source, const std::string& name = "program.cu") {
        cukiln_program* program = nullptr;
        detail::check(cukiln_program_from_text(name.c_str(), source.c_str(), &program));
        program_.reset(program, cukiln_program_release);
    }

    static Program from_file(const std::string& path) {
        cukiln_program* program = nullptr;
        detail::check(cukiln_program_from_file(path.c_str(), &program));
        return Program(program, cukiln_program_release);
    }

    Program& define(const std::string& name, const std::string& value = "1") {
        return then(cukiln_program_define(get(), name.c_str(), value.c_str()));
    }
    Program& header(const std::string& name, const std::string& text) {
        return then(cukiln_program_header(get(), name.c_str(), text.c_str()));
    }
    Program& option(const std::string& word) { return then(cukiln_program_option(get(), word.c_str())); }
    Program& instance(const std::string& text) { return then(cukiln_program_instance(get(), text.c_str())); }
    Program& architecture(const std::string& name) { return then(cukiln_program_architecture(get(), name.c_str())); }
    Program& link(const std::string& path) { return then(cukiln_program_link_file(get(), path.c_str())); }
    Program& start() { return then(cukiln_program_start(get())); }
    Program& compile() { return then(cukiln_program_compile(get())); }
    bool is_ready() const { return cukiln_program_is_ready(get()) != 0; }

    /// True if the kernels have new code.
    bool refresh() {
        int changed = 0;
        then(cukiln_program_refresh(get(), &changed));
        return changed != 0;
    }

    std::string log() const { return cukiln_program_log(get()); }
    std::vector<cukiln_diagnostic> diagnostics() const {
        const cukiln_diagnostic* first = nullptr;
        const size_t count = cukiln_program_diagnostics(get(), &first);
        return {first, first + count};
    }

    Kernel kernel(const char* name) const {
        cukiln_kernel* found = nullptr;
        detail::check(cukiln_program_kernel(get(), name, &found));
        return {program_, found};
    }
    Kernel kernel(const std::string& name) const { return kernel(name.c_str()); }

    /// Its address on the GPU.
    template <typename T>
    T* variable(const std::string& name) const {
        void* address = nullptr;
        detail::check(cukiln_program_variable(get(), name.c_str(), &address, nullptr));
        return static_cast<T*>(address);
    }

    cukiln_program* get() const { return program_.get(); }

private:
    Program(cukiln_program* program, void (*release)(cukiln_program*)) : program_(program, release) {}
    Program& then(cukiln_status status) {
        detail::check(status);
        return *this;
    }

    std::shared_ptr<cukiln_program> program_;
};

}  // namespace cukiln
