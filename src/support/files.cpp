#include "support/files.hpp"

#include <cerrno>
#include <system_error>

#include "support/error.hpp"

namespace cukiln {

std::string Stamp::text() const { return fmt::format("{} {} {} {}", size, modified_ns, changed_ns, inode); }

std::string read_file(const fs::path& path) {
    std::optional<std::string> bytes = try_read_file(path);
    if (!bytes) {
        throw Error("cannot read {}: {}", path.string(), std::generic_category().message(errno));
    }
    return std::move(*bytes);
}

void replace_with_copy(const fs::path& path, const fs::path& from) {
    const bool is_program = (fs::status(from).permissions() & fs::perms::owner_exec) != fs::perms::none;
    replace_file(path, read_file(from), is_program ? Access::Program : Access::Data);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace cukiln
