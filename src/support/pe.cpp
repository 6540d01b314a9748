#include "support/pe.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace cukiln::pe {
namespace {

constexpr std::size_t section_size = 40;

std::string_view from(std::string_view bytes, std::size_t offset) {
    return bytes.substr(std::min(offset, bytes.size()));
}

/// Little-endian, and 0 past the end.
std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size = 4) {
    std::size_t number = 0;
    const std::string_view field = from(bytes, offset).substr(0, size);
    for (auto byte = field.rbegin(); field.size() == size && byte != field.rend(); ++byte) {
        number = number << 8U | static_cast<std::uint8_t>(*byte);
    }
    return number;
}

}  // namespace

Words exports_of(std::string_view dll) {
    constexpr std::size_t header_pointer = 0x3c;
    constexpr std::size_t section_count = 6;
    constexpr std::size_t optional_header_size = 20;
    constexpr std::size_t optional_header = 24;
    constexpr std::size_t export_directory = optional_header + 112;
    constexpr std::size_t longest_name = 4096;
    const std::string_view header = from(dll, number_at(dll, header_pointer));
    if (!dll.starts_with("MZ") || !header.starts_with("PE") || number_at(header, optional_header, 2) != 0x20b) {
        return {};
    }
    // The table, and the names in it, lie in one section.
    const std::size_t table_address = number_at(header, export_directory);
    std::size_t start = 0;
    std::string_view section;
    for (std::size_t index = 0; index < number_at(header, section_count, 2); ++index) {
        const std::string_view entry =
            from(header, optional_header + number_at(header, optional_header_size, 2) + index * section_size);
        if (table_address - number_at(entry, 12) < number_at(entry, 16)) {
            start = number_at(entry, 12);
            section = from(dll, number_at(entry, 20)).substr(0, number_at(entry, 16));
        }
    }
    const std::string_view table = from(section, table_address - start);
    const std::string_view pointers = from(section, number_at(table, 32) - start);
    Words names;
    for (std::size_t index = 0; index < std::min(number_at(table, 24), pointers.size() / 4); ++index) {
        const std::string_view name = from(section, number_at(pointers, 4 * index) - start).substr(0, longest_name);
        names.emplace_back(name.substr(0, name.find('\0')));
    }
    return names;
}

std::string with_padded_type_info(std::string object) {
    constexpr std::size_t header_size = 20;
    constexpr std::size_t symbol_size = 18;
    constexpr std::size_t size_field = 16;
    constexpr std::size_t offset_field = 20;
    constexpr std::size_t longest_type_info = 4096;
    const std::size_t count = number_at(object, 2, 2);
    if (number_at(object, 0, 2) != 0x8664 || header_size + count * section_size > object.size()) {
        return object;
    }
    const std::size_t names = number_at(object, 8) + symbol_size * number_at(object, 12);
    for (std::size_t at = header_size; at < header_size + count * section_size; at += section_size) {
        const auto name_offset = static_cast<std::size_t>(leading_number(from(object, at + 1).substr(0, 7)));
        const std::size_t size = number_at(object, at + size_field);
        if (object[at] != '/' || size > longest_type_info ||
            !starts_with_any(from(object, names + name_offset), {".rdata$_ZTS", ".rdata$_ZTI"})) {
            continue;
        }
        const std::size_t alignment = size < 32 ? 16 : 32;
        std::string padded(from(object, number_at(object, at + offset_field)).substr(0, size));
        padded.resize((size + alignment - 1) / alignment * alignment);
        const std::array<std::uint32_t, 2> fields{static_cast<std::uint32_t>(padded.size()),
                                                  static_cast<std::uint32_t>(object.size())};
        std::memcpy(&object[at + size_field], fields.data(), sizeof fields);
        object += padded;
    }
    return object;
}

}  // namespace cukiln::pe
