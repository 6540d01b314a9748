#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Reads 64-bit little-endian ELF files. Every offset is checked, so any bytes may be passed.
namespace cukiln::elf {

struct Section {
    std::string_view name;
    std::uint32_t type = 0;
    std::uint32_t link = 0;
    std::uint64_t size = 0;
    std::string_view bytes;  ///< Empty if the section takes no room in the file.
    std::uint64_t header_offset = 0;
};

struct File {
    std::uint8_t abi_version = 0;
    std::uint16_t machine = 0;
    std::uint32_t flags = 0;
    std::vector<Section> sections;
};

struct Symbol {
    std::string_view name;
    enum class Binding : std::uint8_t { Local, Global, Weak } binding = Binding::Local;
    bool defined = false;
    bool is_function = false;
    std::uint8_t other = 0;
    std::uint16_t section = 0;
    std::size_t index = 0;
};

inline constexpr std::string_view magic = "\177ELF\2\1";

/// The file that starts at `bytes`; more may follow it. Nothing if it is not one, or is cut short.
std::optional<File> read(std::string_view bytes);

/// Those for the linker, or else those for the loader.
std::vector<Symbol> symbols_of(const File& file, bool dynamic = false);

/// Gives new contents to the one section of an object file that holds exactly `old_size` bytes under a name in `names`.
/// False, with the object unchanged, if there is no such section.
bool replace_section(std::string& object, std::initializer_list<std::string_view> names, std::size_t old_size,
                     std::string_view contents);

}  // namespace cukiln::elf
