#include "support/pe.hpp"

#include <array>
#include <cstdint>
#include <cstring>

#include "support/bytes.hpp"

namespace cukiln::pe {
namespace {

constexpr std::size_t section_size = 40;

constexpr std::size_t amd64 = 0x8664;
constexpr std::size_t x86 = 0x14c;
constexpr std::size_t arm64 = 0xaa64;

struct Section {
    std::string_view name;
    std::size_t address = 0;
    std::string_view bytes;
};

std::vector<Section> sections_of(std::string_view bytes, std::size_t table, std::size_t count, File& file) {
    std::vector<Section> sections;
    file.is_whole &= count <= from(bytes, table).size() / section_size;
    for (std::size_t index = 0; file.is_whole && index < count; ++index) {
        const std::string_view entry = from(bytes, table + index * section_size);
        const std::size_t size = number_at(entry, 20) == 0 ? 0 : number_at(entry, 16);
        sections.push_back(
            {up_to_zero(entry.substr(0, 8)), number_at(entry, 12), from(bytes, number_at(entry, 20)).substr(0, size)});
        file.is_whole &= sections.back().bytes.size() == size;
    }
    return sections;
}

File read_image(std::string_view bytes) {
    constexpr std::size_t optional_header = 24;
    constexpr std::size_t most_sections = 96;
    constexpr std::size_t most_imports = 1U << 20U;
    const std::size_t start = number_at(bytes, 0x3c);
    const std::string_view header = from(bytes, start);
    File file{true, (number_at(header, 22, 2) & 0x2000U) != 0,
              header.starts_with("PE") && number_at(header, 6, 2) <= most_sections,
              number_at(header, optional_header, 2) == 0x20b ? 64 : 32};
    const std::vector<Section> sections =
        sections_of(bytes, start + optional_header + number_at(header, 20, 2), number_at(header, 6, 2), file);
    const auto at = [&](std::size_t address) {
        const auto section =
            std::ranges::find_if(sections, [&](const Section& s) { return address - s.address < s.bytes.size(); });
        return section == sections.end() ? "" : section->bytes.substr(address - section->address);
    };
    const auto directory = [&](std::size_t index) {
        return at(number_at(header, optional_header + (file.bits == 64 ? 112 : 96) + 8 * index));
    };
    const std::string_view exports = directory(0);
    const std::string_view names = at(number_at(exports, 32));
    for (std::size_t index = 0; index < std::min(number_at(exports, 24), names.size() / 4); ++index) {
        file.exports.push_back(name_at(at(number_at(names, 4 * index)), 0));
    }
    // Each table's place among the directories, the size of its entries, and where those name a DLL and its functions.
    for (const auto& [index, size, dll, functions] : {std::array<std::size_t, 4>{1, 20, 12, 0}, {13, 32, 4, 16}}) {
        for (std::string_view entry = directory(index); number_at(entry, dll) != 0; entry = from(entry, size)) {
            file.dlls.push_back(name_at(at(number_at(entry, dll)), 0));
            const auto width = static_cast<std::size_t>(file.bits / 8);
            for (std::string_view item = at(number_at(entry, functions));
                 number_at(item, 0, width) != 0 && file.imports.size() < most_imports; item = from(item, width)) {
                file.imports.push_back(name_at(at(number_at(item, 0, width)), 2));
            }
        }
    }
    std::erase(file.imports, "");
    return file;
}

/// An object of over 65,279 sections has a longer header and longer symbols. So has any that /bigobj was given for.
File read_object(std::string_view bytes, std::size_t machine, bool is_big) {
    constexpr std::size_t external = 2;
    const std::size_t symbol_size = is_big ? 20 : 18;
    const std::string_view symbols = from(bytes, number_at(bytes, is_big ? 48 : 8));
    const std::size_t count = number_at(bytes, is_big ? 52 : 12);
    const std::string_view names = from(symbols, count * symbol_size);
    File file{false, false, count == 0 || (names.size() >= 4 && number_at(names, 0) <= names.size()),
              machine == x86 ? 32 : 64};
    for (const Section& section :
         sections_of(bytes, is_big ? 56 : 20, is_big ? number_at(bytes, 44) : number_at(bytes, 2, 2), file)) {
        file.directives = section.name == ".drectve" ? section.bytes : file.directives;
    }
    for (std::size_t index = 0; file.is_whole && index < count;
         index += 1 + number_at(symbols, (index + 1) * symbol_size - 1, 1)) {
        const std::string_view record = from(symbols, index * symbol_size);
        if (number_at(record, symbol_size - 2, 1) == external) {
            const bool is_defined = number_at(record, 12, is_big ? 4 : 2) != 0 || number_at(record, 8) != 0;
            (is_defined ? file.exports : file.imports)
                .push_back(number_at(record, 0) == 0 ? name_at(names, number_at(record, 4))
                                                     : up_to_zero(record.substr(0, 8)));
        }
    }
    return file;
}

}  // namespace

std::optional<File> read(std::string_view bytes) {
    const bool is_extended = number_at(bytes, 0) == 0xffff0000;
    const std::size_t machine = number_at(bytes, is_extended ? 6 : 0, 2);
    if (bytes.starts_with("MZ")) {
        return read_image(bytes);
    }
    if (machine != amd64 && machine != x86 && machine != arm64) {
        return std::nullopt;
    }
    if (const std::size_t version = number_at(bytes, 4, 2); is_extended && version < 2) {
        // Version 0 is an import: a function's name, then its DLL's. Version 1 is compiled with /GL, and is opaque.
        File file{.bits = machine == x86 ? 32 : 64};
        const std::string_view name = name_at(bytes, 20);
        file.exports.assign(version == 0 ? 1 : 0, name);
        file.dlls.assign(version == 0 ? 1 : 0, name_at(bytes, 21 + name.size()));
        return file;
    }
    return read_object(bytes, machine, is_extended);
}

std::string with_padded_type_info(std::string object) {
    constexpr std::size_t header_size = 20;
    constexpr std::size_t symbol_size = 18;
    constexpr std::size_t size_field = 16;
    constexpr std::size_t offset_field = 20;
    constexpr std::size_t longest_type_info = 4096;
    const std::size_t count = number_at(object, 2, 2);
    if (number_at(object, 0, 2) != amd64 || header_size + count * section_size > object.size()) {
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
