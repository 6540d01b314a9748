#include <dlfcn.h>
#include <fcntl.h>

#include "support/format.hpp"
#include "support/library.hpp"

namespace cukiln {

Library::Library(const fs::path& path) : path_(path), handle_(::dlopen(path.c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) {
        throw Error("cannot load {}", ::dlerror());
    }
}

Library::Function Library::find(const std::string& name) const {
    return reinterpret_cast<Function>(::dlsym(handle_, name.c_str()));
}

fs::path Library::own_path() {
    Dl_info info{};
    ::dladdr(reinterpret_cast<void*>(&own_path), &info);
    std::error_code ignored;
    return fs::canonical(info.dli_fname == nullptr ? "" : info.dli_fname, ignored);
}

std::string name_after_removal(const fs::path& file) {
    const std::string name = formatted("/proc/self/fd/{}", ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    return stamp_of(name) ? name : file.string();
}

}  // namespace cukiln
