#include "program.hpp"

#include <array>

#include "failure.hpp"
#include "kiln.hpp"

namespace cukiln::runtime {
namespace {

std::string current_architecture() {
    constexpr std::size_t most_gpus = 256;
    static std::array<std::atomic<int>, most_gpus> known{};
    int index = 0;
    require(cukiln_gpu_current(&index));
    std::atomic<int>& architecture = known.at(static_cast<std::size_t>(index));
    if (cukiln_device device{}; architecture == 0) {
        require(cukiln_gpu_describe(index, &device));
        architecture = device.architecture;
    }
    return std::to_string(architecture);
}

}  // namespace

void Program::change(const std::function<void(Recipe&)>& edit) {
    const std::lock_guard lock(build_mutex_);
    if (is_closed_) {
        throw StatusError(CUKILN_INVALID_VALUE,
                          "the program has been compiled, and cannot be changed. Make another for each variant.");
    }
    try {
        edit(recipe_);
    } catch (...) {
        failure_ = std::current_exception();
        throw;
    }
}

void Program::close() {
    if (!is_closed_ && failure_) {
        std::rethrow_exception(failure_);
    }
    if (recipe_.job.architecture.empty()) {
        recipe_.job.architecture = current_architecture();
    }
    is_closed_ = true;
}

bool Program::build() {
    try {
        std::optional<nvrtc::Job> with_files;
        if (recipe_.is_file || !recipe_.linked_files.empty()) {
            with_files = recipe_.job;
            with_files->text = recipe_.is_file ? nvrtc::read_source(recipe_.job.name) : recipe_.job.text;
            for (const std::string& file : recipe_.linked_files) {
                with_files->linked.emplace_back(file, read_file(file));
            }
        }
        const nvrtc::Job& job = with_files ? *with_files : recipe_.job;
        const nvrtc::Includes includes = nvrtc::find_includes(job);
        if (built_ == includes.digest) {
            return false;
        }
        built_.reset();
        std::string log;
        std::shared_ptr<Module> module = Kiln::instance().module_for(job, includes, log);
        built_ = includes.digest;
        const std::lock_guard lock(use_mutex_);
        diagnostics_ = log.empty() && module ? nullptr : std::make_unique<Diagnostics>(std::move(log), job.name);
        if (!module) {
            throw StatusError(CUKILN_COMPILE_ERROR, diagnostics_->first_error());
        }
        // No kernel moves to the new code unless all of them can.
        for (const auto& [name, kernel] : kernels_) {
            module->kernel(name, job.instances);
        }
        for (auto& [name, kernel] : kernels_) {
            kernel.current = &module->kernel(name, job.instances);
        }
        failure_ = nullptr;
        module_.swap(module);
        return module_ != module;
    } catch (const StatusError&) {
        failure_ = std::current_exception();
    } catch (...) {  // Such as a file that an editor has taken away for a moment.
        failure_ = std::current_exception();
        built_.reset();
    }
    return false;
}

void Program::start() {
    const std::lock_guard lock(build_mutex_);
    close();
    if (!is_ready_ && !worker_.joinable()) {
        worker_ = std::jthread([this] {
            const std::lock_guard whole_compile(build_mutex_);
            if (!is_ready_) {
                build();
                is_ready_ = true;
            }
        });
    }
}

void Program::compile() {
    const std::lock_guard lock(build_mutex_);
    close();
    if (!is_ready_) {
        build();
        is_ready_ = true;
    }
    if (failure_ && !module_) {
        std::rethrow_exception(failure_);
    }
}

bool Program::refresh() {
    const std::lock_guard lock(build_mutex_);
    close();
    const bool is_new = build();
    is_ready_ = true;
    if (failure_) {
        std::rethrow_exception(failure_);
    }
    return is_new;
}

const Diagnostics& Program::diagnostics() {
    static const Diagnostics none("", "");
    const std::lock_guard lock(use_mutex_);
    return diagnostics_ ? *diagnostics_ : none;
}

cukiln_kernel& Program::kernel(std::string_view name) {
    std::unique_lock lock(use_mutex_);
    if (const auto found = kernels_.find(name); found != kernels_.end()) {
        return found->second;
    }
    if (!module_) {
        lock.unlock();
        if (const std::lock_guard building(build_mutex_);
            !is_closed_ && name.contains("<") && !std::ranges::contains(recipe_.job.instances, name)) {
            recipe_.job.instances.emplace_back(name);
        }
        compile();
        lock.lock();
    }
    Module::Kernel& found = module_->kernel(name, recipe_.job.instances);
    return kernels_.try_emplace(std::string(name), cukiln_kernel{this, &found}).first->second;
}

void Program::locate(std::string_view name, void** address, std::size_t* bytes) {
    compile();
    const std::lock_guard lock(use_mutex_);
    module_->locate(name, recipe_.job.instances, address, bytes);
}

void Program::launch(const cukiln_kernel& kernel, const cukiln_launch& how,
                     std::span<const cukiln_argument> arguments) {
    std::unique_lock lock(use_mutex_);
    const std::shared_ptr<Module> owner = module_;
    Module::Kernel* const current = kernel.current;
    lock.unlock();
    current->launch(how, arguments);
}

}  // namespace cukiln::runtime
