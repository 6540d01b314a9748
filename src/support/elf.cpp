#include "support/elf.hpp"

#include <algorithm>
#include <cstring>

#include "support/bytes.hpp"
#include "support/text.hpp"

namespace cukiln::elf {
namespace {

constexpr std::size_t header_size = 64;
constexpr std::size_t section_header_size = 64;
constexpr std::size_t section_offset_field = 24;
constexpr std::size_t section_size_field = 32;
constexpr std::size_t symbol_size = 24;
constexpr std::uint32_t symbol_table_type = 2;
constexpr std::uint32_t dynamic_symbols_type = 11;
constexpr std::uint32_t no_bits_type = 8;

template <typename Integer>
Integer field(std::string_view bytes, std::size_t offset) {
    return static_cast<Integer>(number_at(bytes, offset, sizeof(Integer)));
}

bool fits(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    return offset <= bytes.size() && size <= bytes.size() - offset;
}

}  // namespace

std::optional<File> read(std::string_view bytes) {
    if (bytes.size() < header_size || !bytes.starts_with(magic)) {
        return std::nullopt;
    }
    const auto table = field<std::uint64_t>(bytes, 40);
    if (!fits(bytes, table, section_header_size) || field<std::uint16_t>(bytes, 58) != section_header_size) {
        return std::nullopt;
    }
    // A file with very many sections keeps these two in its first section header.
    std::uint64_t count = field<std::uint16_t>(bytes, 60);
    std::uint32_t names = field<std::uint16_t>(bytes, 62);
    count = count != 0 ? count : field<std::uint64_t>(bytes, table + section_size_field);
    names = names != 0xffff ? names : field<std::uint32_t>(bytes, table + 40);
    if (count > (bytes.size() - table) / section_header_size || names >= count) {
        return std::nullopt;
    }
    File file{field<std::uint8_t>(bytes, 8), field<std::uint16_t>(bytes, 18), field<std::uint32_t>(bytes, 48), {}};
    for (std::uint64_t at = table; at < table + count * section_header_size; at += section_header_size) {
        Section& section = file.sections.emplace_back();
        section.header_offset = at;
        section.type = field<std::uint32_t>(bytes, at + 4);
        section.size = field<std::uint64_t>(bytes, at + section_size_field);
        section.link = field<std::uint32_t>(bytes, at + 40);
        const auto offset = field<std::uint64_t>(bytes, at + section_offset_field);
        section.bytes =
            section.type != no_bits_type && fits(bytes, offset, section.size) ? bytes.substr(offset, section.size) : "";
    }
    for (Section& section : file.sections) {
        section.name = name_at(file.sections[names].bytes, field<std::uint32_t>(bytes, section.header_offset));
    }
    return file;
}

std::vector<Symbol> symbols_of(const File& file, bool dynamic) {
    std::vector<Symbol> symbols;
    for (const Section& table : file.sections) {
        if (table.type != (dynamic ? dynamic_symbols_type : symbol_table_type) || table.link >= file.sections.size()) {
            continue;
        }
        for (std::size_t at = symbol_size; at + symbol_size <= table.bytes.size(); at += symbol_size) {
            const unsigned binding = field<std::uint8_t>(table.bytes, at + 4) >> 4U;
            symbols.push_back({name_at(file.sections[table.link].bytes, field<std::uint32_t>(table.bytes, at)),
                               binding == 0   ? Symbol::Binding::Local
                               : binding == 1 ? Symbol::Binding::Global
                                              : Symbol::Binding::Weak,
                               field<std::uint16_t>(table.bytes, at + 6) != 0,
                               (field<std::uint8_t>(table.bytes, at + 4) & 0xfU) == 2,
                               field<std::uint8_t>(table.bytes, at + 5), field<std::uint16_t>(table.bytes, at + 6),
                               at / symbol_size});
        }
    }
    return symbols;
}

bool replace_section(std::string& object, std::initializer_list<std::string_view> names, std::size_t old_size,
                     std::string_view contents) {
    const std::optional<File> file = read(object);
    const auto matches = [&](const Section& section) {
        return one_of(section.name, names) && section.bytes.size() == old_size;
    };
    if (!file || old_size == 0 || std::ranges::count_if(file->sections, matches) != 1) {
        return false;
    }
    const Section& section = *std::ranges::find_if(file->sections, matches);
    constexpr std::size_t alignment = 8;
    const std::uint64_t offset = (object.size() + alignment - 1) / alignment * alignment;
    const std::uint64_t size = contents.size();
    std::fill_n(object.begin() + (section.bytes.data() - object.data()), old_size, '\0');
    std::memcpy(&object[section.header_offset + section_offset_field], &offset, sizeof offset);
    std::memcpy(&object[section.header_offset + section_size_field], &size, sizeof size);
    object.resize(offset);
    object += contents;
    return true;
}

}  // namespace cukiln::elf
