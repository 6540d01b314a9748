#pragma once

#include "inspect/fatbin.hpp"

namespace cukiln::inspect {

/// One object, library or program, or one member of an archive. It points into the file's bytes.
struct Binary {
    enum class Format : std::uint8_t { Elf, Pe, Coff, Fatbin, Cubin, Ptx };
    enum class Kind : std::uint8_t { Object, SharedLibrary, Program, GpuCode };

    std::string name;  ///< `libk.a(k.o)` for a member.
    Format format = Format::Elf;
    Kind kind = Kind::Object;
    int bits = 64;  ///< Of a 32-bit ELF file nothing else is read.
    std::string_view bytes;
    std::vector<std::string_view> exports;  ///< For an object, what it defines for others.
    std::vector<std::string_view> imports;
    Words dependencies;
    Words search_folders;  ///< Its RPATH or RUNPATH.
    Words directives;      ///< For Microsoft's linker.
    toolchain::Version glibc;
    std::vector<GpuImage> gpu_images;

    [[nodiscard]] bool is_for_windows() const { return format == Format::Pe || format == Format::Coff; }
};

/// Each object with relocatable device code calls a function whose name starts so, which the device link defines.
inline constexpr std::string_view register_linked_binary = "__cudaRegisterLinkedBinary";

/// One for each member of an archive, and otherwise one. A file that is cut short or of another kind is an error.
std::vector<Binary> read_binaries(const std::string& name, std::string_view bytes);

}  // namespace cukiln::inspect
