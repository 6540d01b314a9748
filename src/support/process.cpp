#include "support/process.hpp"

#include "support/format.hpp"
#include "support/os.hpp"

namespace cukiln {

void use_temporary_folder(Environment& environment, const std::string& folder) {
    environment[os::temporary_variable] = folder;
    if (os::is_windows) {
        environment["TMP"] = folder;
    }
}

std::string program_file(std::string_view name) {
    return formatted("{}{}", name, lower_case(name).ends_with(os::program_ending) ? "" : os::program_ending);
}

std::string program_name(std::string_view path) {
    const std::string file = program_file(path.substr(path.find_last_of(os::slashes) + 1));
    const std::string name = file.substr(0, file.size() - os::program_ending.size());
    return os::is_windows ? lower_case(name) : name;
}

Words path_folders(const Environment& environment) {
    const std::string list = value_of(environment, "PATH");
    Words folders;
    for (const std::string_view folder : split(list, os::list_separator)) {
        folders.push_back(os::is_windows ? replace_all(folder, "\"", "") : std::string(folder));
    }
    return folders;
}

ProgramSearch search_program(const std::string& name, const Environment& environment) {
    ProgramSearch search;
    const auto consider = [&](const std::string& path) {
        return search.found = is_program(search.candidates.emplace_back(program_file(path)));
    };
    if (name.find_first_of(os::slashes) != std::string::npos) {
        consider(name);
        return search;
    }
    for (const std::string& folder : path_folders(environment)) {
        if (consider(formatted("{}/{}", folder, name))) {
            break;
        }
    }
    return search;
}

}  // namespace cukiln
