#include "cache/fields.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace cukiln::cache {

using Length = std::uint64_t;
static_assert(std::endian::native == std::endian::little);

std::string pack(std::span<const std::string> fields) {
    std::string bytes;
    for (const std::string& field : fields) {
        const auto length = std::bit_cast<std::array<char, sizeof(Length)>>(Length{field.size()});
        bytes.append(length.data(), length.size()).append(field);
    }
    return bytes;
}

std::optional<Fields> unpack(std::string_view bytes) {
    Fields fields;
    while (bytes.size() >= sizeof(Length)) {
        Length length = 0;
        std::memcpy(&length, bytes.data(), sizeof length);
        bytes.remove_prefix(sizeof length);
        if (length > bytes.size()) {
            return std::nullopt;
        }
        fields.emplace_back(bytes.substr(0, length));
        bytes.remove_prefix(length);
    }
    return bytes.empty() ? std::optional(std::move(fields)) : std::nullopt;
}

}  // namespace cukiln::cache
