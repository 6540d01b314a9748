#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

/// For binary formats. Nothing here reads past the end, so any bytes may be passed.
namespace cukiln {

inline std::string_view from(std::string_view bytes, std::size_t offset) {
    return bytes.substr(std::min(offset, bytes.size()));
}

inline std::string_view up_to_zero(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

/// The text from there to the next zero, cut at a length that no real name has.
inline std::string_view name_at(std::string_view bytes, std::size_t offset) {
    return up_to_zero(from(bytes, offset).substr(0, std::size_t{1} << 16U));
}

/// Little-endian, and 0 past the end.
inline std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size = 4) {
    std::size_t number = 0;
    const std::string_view field = from(bytes, offset).substr(0, size);
    field.copy(reinterpret_cast<char*>(&number), field.size() == size ? size : 0);
    return number;
}

/// Seven bits to a byte, the lowest first.
inline std::uint64_t take_varint(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80 && shift < 64 && !bytes.empty();
         shift += 7, bytes.remove_prefix(1)) {
        byte = static_cast<std::uint8_t>(bytes[0]);
        number |= std::uint64_t{byte & 0x7fU} << shift;
    }
    return number;
}

inline void put_varint(std::string& bytes, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) {
        bytes += static_cast<char>(number | 0x80U);
    }
    bytes += static_cast<char>(number);
}

/// Its length as a varint, and then its bytes.
inline void put_text(std::string& bytes, std::string_view text) {
    put_varint(bytes, text.size());
    bytes += text;
}

inline std::string_view take_text(std::string_view& bytes) {
    const std::size_t size = take_varint(bytes);
    const std::string_view text = bytes.substr(0, size);
    bytes.remove_prefix(text.size());
    return text;
}

/// As the bits of a varint, the first lowest.
inline void put_flags(std::string& bytes, std::initializer_list<bool> flags) {
    std::uint64_t bits = 0;
    for (unsigned shift = 0; const bool flag : flags) {
        bits |= std::uint64_t{flag} << shift++;
    }
    put_varint(bytes, bits);
}

template <std::size_t count>
std::array<bool, count> take_flags(std::string_view& bytes) {
    std::array<bool, count> flags{};
    for (std::uint64_t bits = take_varint(bytes); bool& flag : flags) {
        flag = (bits & 1U) != 0;
        bits >>= 1U;
    }
    return flags;
}

inline std::string little_endian(std::uint64_t number, std::size_t size) {
    return {reinterpret_cast<const char*>(&number), size};
}

}  // namespace cukiln
