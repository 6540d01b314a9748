#include "support/win32_windows.hpp"

// It needs <windows.h> first.
#include <bcrypt.h>

#include "support/error.hpp"
#include "support/sha256.hpp"

namespace cukiln {

Sha256 sha256_of(const std::function<std::string_view()>& next_block) {
    const auto require = [](NTSTATUS status) {
        if (status < 0) {
            throw Error("Windows cannot compute a SHA-256 checksum: error {:#x}", static_cast<ULONG>(status));
        }
    };
    BCRYPT_ALG_HANDLE algorithm = nullptr;
    require(::BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
    const std::shared_ptr<void> provider(algorithm, [](void* open) { ::BCryptCloseAlgorithmProvider(open, 0); });
    BCRYPT_HASH_HANDLE state = nullptr;
    require(::BCryptCreateHash(algorithm, &state, nullptr, 0, nullptr, 0, 0));
    const std::shared_ptr<void> hash(state, ::BCryptDestroyHash);
    for (std::string block(next_block()); !block.empty(); block = next_block()) {
        require(::BCryptHashData(state, reinterpret_cast<UCHAR*>(block.data()), static_cast<ULONG>(block.size()), 0));
    }
    Sha256 digest{};
    require(::BCryptFinishHash(state, digest.data(), static_cast<ULONG>(digest.size()), 0));
    return digest;
}

}  // namespace cukiln
