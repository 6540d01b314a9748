#include "support/zip.hpp"

#include <minizip/unzip.h>
#include <minizip/zip.h>

#include <array>
#include <memory>

#include "support/error.hpp"
#include "support/process.hpp"

namespace cukiln {

void unzip(const fs::path& archive, const fs::path& folder,
           const std::function<std::string(std::string_view)>& rename) {
    constexpr std::uint64_t largest_file = (std::uint64_t{1} << 31U) - 1;
    const std::unique_ptr<void, int (*)(unzFile)> zip(unzOpen64(archive.string().c_str()), unzClose);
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
        create_folders((folder / name).parent_path());
        replace_file(folder / name, bytes, (info.external_fa & owner_may_run) != 0 ? Access::Program : Access::Data);
    }
    if (status != UNZ_END_OF_LIST_OF_FILE) {
        throw Error("a download is not a whole zip archive.");
    }
}

void zip(const fs::path& folder, const fs::path& archive) {
    constexpr unsigned long made_on_unix = 3U << 8U;
    constexpr unsigned long utf8_names = 1U << 11U;
    constexpr std::size_t piece = std::size_t{1} << 24U;
    std::vector<fs::path> files(fs::recursive_directory_iterator(folder), {});
    std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
    std::ranges::sort(files);
    zipFile output = zipOpen64(archive.string().c_str(), APPEND_STATUS_CREATE);
    int status = output == nullptr ? ZIP_ERRNO : ZIP_OK;
    for (auto file = files.begin(); file != files.end() && status == ZIP_OK && !interrupted(); ++file) {
        const MappedFile contents(*file);
        const bool is_program = (fs::status(*file).permissions() & fs::perms::owner_exec) != fs::perms::none;
        const zip_fileinfo info{.tmz_date = {.tm_mday = 1, .tm_year = 1980},
                                .external_fa = (is_program ? 0100755UL : 0100644UL) << 16U};
        status = zipOpenNewFileInZip4_64(
            output, file->lexically_relative(folder.parent_path()).generic_string().c_str(), &info, nullptr, 0, nullptr,
            0, nullptr, Z_DEFLATED, Z_DEFAULT_COMPRESSION, 0, -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, nullptr, 0,
            made_on_unix, utf8_names, contents.bytes().size() >> 31U != 0 ? 1 : 0);
        for (std::size_t at = 0; at < contents.bytes().size() && status == ZIP_OK; at += piece) {
            const std::string_view part = contents.bytes().substr(at, piece);
            status = zipWriteInFileInZip(output, part.data(), static_cast<unsigned>(part.size()));
        }
        status |= zipCloseFileInZip(output);
    }
    if ((zipClose(output, nullptr) | status) != ZIP_OK || interrupted()) {
        throw Error("cannot write a zip archive in {}: {}", archive.parent_path().parent_path().string(),
                    last_file_error());
    }
}

}  // namespace cukiln
