#include "support/files.hpp"

#include <algorithm>
#include <system_error>

#include "support/error.hpp"

namespace cukiln {

std::string Stamp::text() const { return formatted("{} {} {} {}", size, modified_ns, changed_ns, inode); }

bool Stamp::is_settled_by(std::int64_t start_ns) const {
    // Some file systems round times down to whole seconds, or to two.
    constexpr std::int64_t second = 1'000'000'000;
    return changed_ns + (changed_ns % second == 0 ? 2 * second : 0) < start_ns;
}

std::string read_file(const fs::path& path) {
    std::optional<std::string> bytes = try_read_file(path);
    if (!bytes) {
        const std::string reason = last_file_error();
        throw Error("cannot read {}: {}", path.string(), reason);
    }
    return std::move(*bytes);
}

void replace_with_copy(const fs::path& path, const fs::path& from) {
    const bool is_program = (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none;
    replace_file(path, read_file(from), is_program ? Access::Program : Access::Data);
}

void replace_folder_in_steps(const fs::path& path, const fs::path& from) {
    const fs::path aside = fs::path(from) += ".old";
    if (stamp_of(path)) {
        fs::rename(path, aside);
    }
    try {
        fs::rename(from, path);
    } catch (const fs::filesystem_error&) {
        std::error_code ignored;
        fs::rename(aside, path, ignored);
        throw;
    }
}

std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
        names.push_back(path.filename().string());
    }
    std::ranges::sort(names);
    return names;
}

TemporaryFolder::~TemporaryFolder() { remove_folder(path_); }

}  // namespace cukiln
