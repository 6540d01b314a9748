#pragma once

#include <cstdint>

#include "support/text.hpp"

/// Changes x86-64 COFF objects that cukiln itself was built with, and gathers objects into archives.
namespace cukiln::coff {

enum class Use : std::uint8_t { Address = 1, Relative = 4 };

struct Relocation {
    std::uint32_t offset = 0;
    std::uint32_t symbol = 0;
    Use use = Use::Address;
};

struct Section {
    std::string name;  ///< At most 8 bytes.
    std::uint32_t flags = 0;
    std::string bytes;
    std::uint32_t empty_size = 0;  ///< Of a section that takes no room in the file.
    std::vector<Relocation> relocations;
};

struct Symbol {
    std::string name;
    std::uint32_t offset = 0;
    std::uint16_t section = 0;  ///< Counted from 1, and 0 if it is defined elsewhere.
    bool is_external = false;
    bool is_function = false;
};

struct Object {
    std::vector<Section> sections;
    std::vector<Symbol> symbols;
};

inline constexpr std::uint32_t code_flags = 0x60500020;
inline constexpr std::uint32_t constant_flags = 0x40500040;
inline constexpr std::uint32_t data_flags = 0xc0500040;
inline constexpr std::size_t most_relocations = 0xffff;

Object read(std::string_view bytes);
std::string write(const Object& object);

/// A static library of one object, which may be ELF too, in the form that GNU's and Microsoft's linkers both read.
std::string archive(std::string_view object, const Words& symbols);

}  // namespace cukiln::coff
