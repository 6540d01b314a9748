#include "support/zip.hpp"

#include <minizip/unzip.h>

#include <array>
#include <memory>

#include "support/error.hpp"
#include "support/process.hpp"

namespace cukiln {

void unzip(const fs::path& archive, const fs::path& folder,
           const std::function<std::string(std::string_view)>& rename) {
    constexpr std::uint64_t largest_file = (std::uint64_t{1} << 31U) - 1;
    const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(archive.c_str()), unzClose);
    int status = zip ? unzGoToFirstFile(zip.get()) : UNZ_BADZIPFILE;
    for (; status == UNZ_OK && !interrupted(); status = unzGoToNextFile(zip.get())) {
        unz_file_info64 info{};
        std::array<char, 4096> stored{};
        if (unzGetCurrentFileInfo64(zip.get(), &info, stored.data(), stored.size() - 1, nullptr, 0, nullptr, 0) !=
            UNZ_OK) {
            break;
        }
        const fs::path name = fs::path(rename(stored.data())).lexically_normal();
        if (!name.has_filename()) {
            continue;
        }
        if (name.has_root_path() || *name.begin() == ".." || info.uncompressed_size > largest_file) {
            throw Error("an archive's file {} lies outside its folder, or is over 2 GiB.", stored.data());
        }
        std::string bytes(info.uncompressed_size, '\0');
        if (unzOpenCurrentFile(zip.get()) != UNZ_OK ||
            unzReadCurrentFile(zip.get(), bytes.data(), static_cast<unsigned>(bytes.size())) != std::ssize(bytes) ||
            unzCloseCurrentFile(zip.get()) != UNZ_OK) {
            break;
        }
        constexpr unsigned owner_may_run = 0100U << 16U;
        fs::create_directories((folder / name).parent_path());
        replace_file(folder / name, bytes, (info.external_fa & owner_may_run) != 0 ? Access::Program : Access::Data);
    }
    if (status != UNZ_END_OF_LIST_OF_FILE) {
        throw Error("a download is not a whole zip archive.");
    }
}

}  // namespace cukiln
