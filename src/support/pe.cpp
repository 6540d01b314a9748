#include "support/pe.hpp"

#include <cstdint>

namespace cukiln::pe {
namespace {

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
    constexpr std::size_t section_size = 40;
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

// The first member is named `/`. It holds a big-endian count, that many offsets, and that many names.
Words symbols_of_library(std::string_view library) {
    constexpr std::size_t size_field = 56;
    constexpr std::size_t first_member = 68;
    if (!library.starts_with("!<arch>\n/ ")) {
        return {};
    }
    const auto size = static_cast<std::size_t>(leading_number(from(library, size_field)));
    const std::string_view index = from(library, first_member).substr(0, size);
    const std::string_view count = index.substr(0, 4);
    const std::size_t names = 4 + 4 * number_at(std::string(count.rbegin(), count.rend()), 0);
    const std::vector<std::string_view> list = split(from(index, names), std::string_view("\0", 1));
    return {list.begin(), list.end()};
}

}  // namespace cukiln::pe
