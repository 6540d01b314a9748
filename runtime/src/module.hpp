#pragma once

#include <deque>
#include <memory>

#include "cukiln/cukiln.h"
#include "inspect/cubin.hpp"
#include "nvrtc/image.hpp"

extern "C" {
#include "../c/entry.h"
}

namespace cukiln::runtime {

/// An image, and what is in it.
struct Code {
    explicit Code(nvrtc::Image built);

    nvrtc::Image image;
    inspect::Cubin cubin;
};

/// Code that goes to the driver when it is first used, and leaves it with the last owner.
class Module {
public:
    struct Kernel {
        cukiln_entry entry{};
        std::string name;  ///< With its namespaces and template arguments.
        const std::vector<std::size_t>* sizes = nullptr;
        std::string_view kinds;

        void launch(const cukiln_launch& how, std::span<const cukiln_argument> arguments);
    };

    explicit Module(std::shared_ptr<const Code> code);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    [[nodiscard]] const Code& code() const { return *code_; }
    /// `instances` are the job's.
    Kernel& kernel(std::string_view name, const Words& instances);
    void locate(std::string_view name, const Words& instances, void** address, std::size_t* bytes);

private:
    [[nodiscard]] std::string symbol_for(std::string_view name, const Words& instances) const;

    std::shared_ptr<const Code> code_;
    cukiln_module module_;
    std::deque<Kernel> kernels_;
};

}  // namespace cukiln::runtime
