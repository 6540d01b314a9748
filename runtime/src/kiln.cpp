#include "kiln.hpp"

#include <array>
#include <cstdlib>

#include "failure.hpp"
#include "support/format.hpp"
#include "support/os.hpp"
#include "toolchain/nvcc.hpp"

namespace cukiln::runtime {
namespace {

constexpr std::size_t most_in_memory = 128;

std::optional<cache::Store> open_store(const Environment& environment) {
    try {
        return cache::Store::open(environment);
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// Machine code also runs on later GPUs of its major version.
Words architectures_that_run_on(const std::string& architecture) {
    Words list{architecture};
    for (int number = leading_number(architecture); is_digit(architecture.back()) && number % 10 != 0;) {
        list.push_back(std::to_string(--number));
    }
    return list;
}

}  // namespace

// It is never destroyed, since the driver may be gone by the time that would happen.
Kiln& Kiln::instance() {
    static Kiln* const kiln = new Kiln;
    return *kiln;
}

Kiln::Kiln() : environment_(current_environment()), store_(open_store(environment_)) {
    const fs::path folder = Library::own_path().parent_path();
    own_folders_ = {folder, folder.parent_path(), fs::path(own_program_path()).parent_path()};
}

const nvrtc::Installation& Kiln::installation() {
    const std::lock_guard lock(installation_mutex_);
    if (installation_) {
        return *installation_;
    }
    for (const fs::path& folder : own_folders_) {
        if (!installation_ && stamp_of(folder / nvrtc::bundle_manifest)) {
            installation_ = nvrtc::installation_in(folder, os::is_windows);
        }
    }
    for (const fs::path& root : installation_ ? std::vector<fs::path>{} : toolchain::toolkit_folders(environment_)) {
        installation_ = installation_ ? installation_ : nvrtc::installation_in(root, os::is_windows);
    }
    if (!installation_) {
        throw StatusError(CUKILN_NO_COMPILER, cukiln_gpu_message(CUKILN_NO_COMPILER));
    }
    identity_ = nvrtc::identity_of(*installation_);
    return *installation_;
}

nvrtc::Compiler& Kiln::compiler() {
    const std::lock_guard lock(compiler_mutex_);
    try {
        if (!compiler_) {
            std::error_code ignored;
            compiler_.emplace(installation(), fs::temp_directory_path(ignored));
            std::atexit([] { instance().compiler_->remove_files(); });
        }
        return *compiler_;
    } catch (const Error& error) {
        throw StatusError(CUKILN_NO_COMPILER,
                          formatted("{} ({})", cukiln_gpu_message(CUKILN_NO_COMPILER), error.what()));
    }
}

std::shared_ptr<Kiln::Slot> Kiln::slot_for(const Digest& key) {
    std::shared_ptr<Slot> oldest;  // It may unload a module, so it outlives the lock.
    const std::lock_guard lock(slots_mutex_);
    if (const auto found = std::ranges::find(slots_, key, [](const auto& slot) { return slot.first; });
        found != slots_.end()) {
        std::rotate(slots_.begin(), found, found + 1);
        return slots_.front().second;
    }
    if (slots_.size() == most_in_memory) {
        oldest = std::move(slots_.back().second);
        slots_.pop_back();
    }
    return slots_.emplace_front(key, std::make_shared<Slot>()).second;
}

std::optional<nvrtc::Image> Kiln::image_for(const nvrtc::Job& job, const nvrtc::Includes& includes, std::string& log) {
    installation();
    std::vector<std::pair<cache::Store, std::string>> places;
    for (const fs::path& folder : own_folders_) {
        for (const std::string& architecture :
             stamp_of(folder / nvrtc::prepared_folder) ? architectures_that_run_on(job.architecture) : Words{}) {
            places.emplace_back(cache::Store(folder / nvrtc::prepared_folder, 0), architecture);
        }
    }
    if (store_) {
        places.emplace_back(*store_, job.architecture);
    }
    for (const auto& [store, architecture] : places) {
        if (std::optional<nvrtc::Image> image =
                nvrtc::image_of(store.get(nvrtc::image_key(identity_, includes, architecture)));
            image && includes.is_repeatable) {
            return image;
        }
    }
    std::optional<nvrtc::Image> image = nvrtc::build_image(compiler(), job, includes, log);
    if (image && store_ && includes.is_repeatable && nvrtc::find_includes(job).digest == includes.digest) {
        store_->put(nvrtc::image_key(identity_, includes, job.architecture), nvrtc::fields_of(*image));
    }
    return image;
}

std::shared_ptr<Module> Kiln::module_for(const nvrtc::Job& job, const nvrtc::Includes& includes, std::string& log) {
    const std::shared_ptr<Slot> slot =
        includes.is_repeatable ? slot_for(digest_of(std::to_array({includes.digest, digest_of(job.architecture)})))
                               : std::make_shared<Slot>();
    const std::lock_guard lock(slot->mutex);
    if (!slot->code) {
        std::optional<nvrtc::Image> image = image_for(job, includes, log);
        if (!image) {
            return nullptr;
        }
        auto code = std::make_shared<const Code>(std::move(*image));
        // A header that changed during the compile leaves code that belongs to neither key.
        if (!includes.files.empty() && nvrtc::find_includes(job).digest != includes.digest) {
            return std::make_shared<Module>(code);
        }
        slot->code = std::move(code);
        slot->module = slot->code->cubin.variables.empty() ? std::make_shared<Module>(slot->code) : nullptr;
    }
    log = slot->code->image.log;
    return slot->module ? slot->module : std::make_shared<Module>(slot->code);
}

}  // namespace cukiln::runtime
