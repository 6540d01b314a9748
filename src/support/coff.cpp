#include "support/coff.hpp"

#include <map>

#include "support/bytes.hpp"
#include "support/format.hpp"

namespace cukiln::coff {
namespace {

constexpr std::size_t header_size = 20;
constexpr std::size_t section_size = 40;
constexpr std::size_t relocation_size = 10;
constexpr std::size_t symbol_size = 18;
constexpr std::size_t short_name = 8;
constexpr std::size_t function_type = 0x20;
constexpr std::size_t external_class = 2;
constexpr std::size_t static_class = 3;

std::string archive_member(std::string_view name, std::string_view bytes) {
    return formatted("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n{}{}", name, 0, 0, 0, 644, bytes.size(), bytes,
                     bytes.size() % 2 == 0 ? "" : "\n");
}

std::string big_endian(std::size_t number) {
    std::string bytes = little_endian(number, 4);
    return {bytes.rbegin(), bytes.rend()};
}

}  // namespace

Object read(std::string_view bytes) {
    Object object;
    const auto word = [](std::string_view in, std::size_t at) { return static_cast<std::uint32_t>(number_at(in, at)); };
    const std::string_view table = from(bytes, number_at(bytes, 8));
    const std::size_t count = number_at(bytes, 12);
    std::map<std::size_t, std::uint32_t> renumbered;
    for (std::size_t index = 0; index < count; index += 1 + number_at(table, index * symbol_size + 17, 1)) {
        const std::string_view record = from(table, index * symbol_size);
        const auto section = static_cast<std::uint16_t>(number_at(record, 12, 2));
        if (section <= number_at(bytes, 2, 2)) {
            const std::string_view name = number_at(record, 0) == 0
                                              ? from(table, count * symbol_size + number_at(record, 4))
                                              : record.substr(0, short_name);
            renumbered[index] = static_cast<std::uint32_t>(object.symbols.size());
            object.symbols.push_back({std::string(up_to_zero(name)), word(record, 8), section,
                                      number_at(record, 16, 1) == external_class,
                                      number_at(record, 14, 2) == function_type});
        }
    }
    for (std::size_t index = 0; index < number_at(bytes, 2, 2); ++index) {
        const std::string_view header = from(bytes, header_size + index * section_size);
        const bool is_empty = number_at(header, 20) == 0;
        Section section{std::string(up_to_zero(header.substr(0, short_name))), word(header, 36),
                        std::string(from(bytes, number_at(header, 20)).substr(0, is_empty ? 0 : number_at(header, 16))),
                        is_empty ? word(header, 16) : 0};
        for (std::size_t at = 0; at < number_at(header, 32, 2); ++at) {
            const std::string_view record = from(bytes, number_at(header, 24) + at * relocation_size);
            section.relocations.push_back(
                {word(record, 0), renumbered.at(number_at(record, 4)), static_cast<Use>(number_at(record, 8, 2))});
        }
        object.sections.push_back(std::move(section));
    }
    return object;
}

std::string write(const Object& object) {
    const auto padded = [](const std::string& name) {
        return formatted("{}{}", name, std::string(short_name, '\0')).substr(0, short_name);
    };
    const std::size_t start = header_size + object.sections.size() * section_size;
    std::string headers;
    std::string contents;
    for (const Section& section : object.sections) {
        headers +=
            padded(section.name) + little_endian(0, 8) + little_endian(section.bytes.size() + section.empty_size, 4);
        headers += little_endian(section.bytes.empty() ? 0 : start + contents.size(), 4);
        contents += section.bytes;
        headers += little_endian(section.relocations.empty() ? 0 : start + contents.size(), 8);
        headers += little_endian(section.relocations.size(), 4) + little_endian(section.flags, 4);
        for (const Relocation& item : section.relocations) {
            contents += little_endian(item.offset, 4) + little_endian(item.symbol, 4) +
                        little_endian(static_cast<std::size_t>(item.use), 2);
        }
    }
    std::string symbols;
    std::string names;
    for (const Symbol& symbol : object.symbols) {
        const bool is_short = symbol.name.size() <= short_name;
        symbols += is_short ? padded(symbol.name) : little_endian(0, 4) + little_endian(4 + names.size(), 4);
        names += is_short ? "" : symbol.name + '\0';
        symbols += little_endian(symbol.offset, 4) + little_endian(symbol.section, 2) +
                   little_endian(symbol.is_function ? function_type : 0, 2) +
                   little_endian(symbol.is_external ? external_class : static_class, 2);
    }
    return little_endian(0x8664, 2) + little_endian(object.sections.size(), 6) +
           little_endian(start + contents.size(), 4) + little_endian(object.symbols.size(), 8) + headers + contents +
           symbols + little_endian(4 + names.size(), 4) + names;
}

std::string archive(std::string_view object, const Words& symbols) {
    const std::string magic = "!<arch>\n";
    const auto index = [&](std::size_t object_offset) {
        std::string offsets = big_endian(symbols.size());
        std::string names;
        for (const std::string& symbol : symbols) {
            offsets += big_endian(object_offset);
            names += symbol + '\0';
        }
        return archive_member("/", offsets + names);
    };
    return magic + index(magic.size() + index(0).size()) + archive_member("kernels.o/", object);
}

}  // namespace cukiln::coff
