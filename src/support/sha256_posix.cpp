#include <nettle/sha2.h>

#include "support/sha256.hpp"

namespace cukiln {

Sha256 sha256_of(const std::function<std::string_view()>& next_block) {
    sha256_ctx state{};
    sha256_init(&state);
    for (std::string_view block = next_block(); !block.empty(); block = next_block()) {
        sha256_update(&state, block.size(), reinterpret_cast<const std::uint8_t*>(block.data()));
    }
    Sha256 digest{};
    sha256_digest(&state, digest.size(), digest.data());
    return digest;
}

}  // namespace cukiln
