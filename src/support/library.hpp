#pragma once

#include "support/error.hpp"
#include "support/files.hpp"

namespace cukiln {

/// A shared library or DLL. It stays loaded until the process ends.
class Library {
public:
    explicit Library(const fs::path& path);

    /// Calls a function that returns an int. The arguments' types have to be exactly those of its parameters.
    template <typename... Arguments>
    int call(const std::string& name, Arguments... arguments) const {
        const Function function = find(name);
        if (function == nullptr) {
            throw Error("{} has no function {}. Use a newer one.", path_.string(), name);
        }
        return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
    }

    /// The file of the program or library that this code is part of.
    static fs::path own_path();

private:
    using Function = void (*)();
    [[nodiscard]] Function find(const std::string& name) const;

    fs::path path_;
    void* handle_;
};

/// A name under which this process can go on reading a file. Where the system allows, the file's own folder may then be
/// removed, so that nothing is left however the process ends; if so, the name is another than the file's.
std::string name_after_removal(const fs::path& file);

}  // namespace cukiln
