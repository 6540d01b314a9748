// A fatbin is 16 bytes of header, which end in the size of the rest, and then its entries. An entry's header has:
//
//    0  u16 kind           8  u64 size of the payload    24  u16 minor and u16 major version    40  u64 flags
//    4  u32 header size   16  u32 compressed size        28  u32 architecture                   56  u64 unpacked size

#include "inspect/fatbin.hpp"

#include "support/bytes.hpp"
#include "support/format.hpp"

namespace cukiln::inspect {
namespace {

constexpr std::size_t header_size = 16;
constexpr std::size_t least_entry_header = 64;
constexpr std::size_t lz4_flag = 0x2000;
constexpr std::size_t zstd_flag = 0x8000;
constexpr std::size_t one_gpu_flag = 0x100000;
constexpr std::size_t one_family_flag = 0x200000;

GpuImage read_entry(std::string_view header, std::string_view payload) {
    using enum GpuImage::Kind;
    using enum GpuImage::Packing;
    const std::size_t kind = number_at(header, 0, 2);
    const std::size_t flags = number_at(header, 40, 8);
    const GpuImage::Packing packing = (flags & zstd_flag) != 0 ? Zstd : (flags & lz4_flag) != 0 ? Lz4 : None;
    return {kind == 1   ? Ptx
            : kind == 2 ? MachineCode
            : kind == 8 ? Lto
                        : Other,
            packing,
            formatted("{}{}", number_at(header, 28),
                      (flags & one_gpu_flag) != 0      ? "a"
                      : (flags & one_family_flag) != 0 ? "f"
                                                       : ""),
            {static_cast<int>(number_at(header, 26, 2)), static_cast<int>(number_at(header, 24, 2))},
            packing == None ? payload.size() : number_at(header, 56, 8),
            packing == None ? payload : payload.substr(0, number_at(header, 16))};
}

}  // namespace

bool GpuImage::runs_on(int gpu) const {
    const int number = leading_number(architecture);
    const bool is_of_family = gpu >= number && gpu / 10 == number / 10;
    return (kind == Kind::Ptx || kind == Kind::MachineCode) &&
           (architecture.ends_with('a')                         ? gpu == number
            : kind == Kind::Ptx && !architecture.ends_with('f') ? gpu >= number
                                                                : is_of_family);
}

std::string_view fatbin_at(std::string_view bytes) {
    const std::size_t size = number_at(bytes, fatbin_magic.size(), 8);
    const bool is_whole =
        bytes.size() >= header_size && bytes.starts_with(fatbin_magic) && size <= bytes.size() - header_size;
    return bytes.substr(0, is_whole ? header_size + size : 0);
}

std::vector<GpuImage> find_gpu_images(std::string_view bytes) {
    std::vector<GpuImage> images;
    for (std::size_t at = 0; (at = bytes.find(fatbin_magic.substr(1), at)) != std::string_view::npos;) {
        const std::string_view fatbin = at == 0 ? "" : fatbin_at(bytes.substr(at - 1));
        for (std::string_view rest = from(fatbin, header_size); rest.size() >= least_entry_header;) {
            const std::size_t start = number_at(rest, 4);
            const std::size_t size = number_at(rest, 8, 8);
            if (start < least_entry_header || start > rest.size() || size > rest.size() - start) {
                break;
            }
            images.emplace_back(read_entry(rest, rest.substr(start, size))).fatbin = at;
            rest.remove_prefix(start + size);
        }
        at += std::max<std::size_t>(fatbin.size(), 1);
    }
    return images;
}

}  // namespace cukiln::inspect
