#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "toolchain/version.hpp"

namespace cukiln::inspect {

/// One entry of a fatbin. It points into the file's bytes.
struct GpuImage {
    enum class Kind : std::uint8_t { MachineCode, Ptx, Lto, Other } kind = Kind::Other;
    enum class Packing : std::uint8_t { None, Lz4, Zstd } packing = Packing::None;
    std::string architecture;    ///< Such as `90` or `90a`.
    toolchain::Version version;  ///< Of PTX.
    std::size_t size = 0;        ///< Unpacked.
    std::string_view stored;
    std::size_t fatbin = 0;  ///< The same for the entries of one fatbin.

    /// Whether the driver can run it, as it is or by compiling it, on a GPU such as 86.
    [[nodiscard]] bool runs_on(int gpu) const;
};

inline constexpr std::string_view fatbin_magic{"\x50\xed\x55\xba\x01\x00\x10\x00", 8};

/// The whole fatbin that `bytes` starts with. Empty if there is none, or it is cut short.
std::string_view fatbin_at(std::string_view bytes);

/// The entries of every fatbin anywhere in `bytes`.
std::vector<GpuImage> find_gpu_images(std::string_view bytes);

}  // namespace cukiln::inspect
