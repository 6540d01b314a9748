#include "support/hash.hpp"

#include <format>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/format.hpp"

namespace cukiln {
namespace {

Digest digest_of_memory(const void* data, std::size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(data == nullptr ? "" : data, data == nullptr ? 0 : size);
    return {hash.high64, hash.low64};
}

}  // namespace

std::string Digest::hex() const { return formatted("{:016x}{:016x}", high, low); }

Digest digest_of(std::string_view bytes) { return digest_of_memory(bytes.data(), bytes.size()); }

Digest digest_of(std::span<const Digest> parts) { return digest_of_memory(parts.data(), parts.size_bytes()); }

Key& Key::add(std::string_view label, std::string_view value) {
    std::format_to(std::back_inserter(fields_), "{} {}:{}\n", label, value.size(), value);
    return *this;
}

Key& Key::add(std::string_view label, const Digest& value) { return add(label, value.hex()); }

Key& Key::add(std::string_view label, std::span<const std::string> values) {
    for (const std::string& value : values) {
        add(label, value);
    }
    return add(label, "end of list");
}

Digest Key::digest() const { return digest_of(fields_); }

}  // namespace cukiln
