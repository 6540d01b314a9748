#include "inspect/binary.hpp"

#include "inspect/cubin.hpp"
#include "support/bytes.hpp"
#include "support/error.hpp"
#include "support/pe.hpp"

namespace cukiln::inspect {
namespace {

using Format = Binary::Format;
using Kind = Binary::Kind;

[[noreturn]] void cut_short(const std::string& name) {
    throw Error("{} is cut short or damaged. Build or copy it again.", name);
}

void read_dynamic_section(const elf::File& file, Binary& binary) {
    constexpr std::size_t entry_size = 16;
    for (const elf::Section& section : file.sections) {
        binary.kind = section.name == ".interp" ? Kind::Program : binary.kind;
        if (section.name != ".dynamic" || section.link >= file.sections.size()) {
            continue;
        }
        const std::string_view names = file.sections[section.link].bytes;
        for (std::size_t at = 0; at < section.bytes.size(); at += entry_size) {
            const std::size_t tag = number_at(section.bytes, at, 8);
            const std::string_view value = name_at(names, number_at(section.bytes, at + 8, 8));
            if (tag == 1) {  // DT_NEEDED
                binary.dependencies.emplace_back(value);
            }
            for (const std::string_view folder :
                 split(tag == 15 || tag == 29 ? value : "", ":")) {  // DT_RPATH, DT_RUNPATH
                binary.search_folders.emplace_back(folder);
            }
        }
        for (std::size_t at = 0; (at = names.find("GLIBC_2.", at)) != std::string_view::npos; ++at) {
            binary.glibc = std::max(binary.glibc, toolchain::parse_version(name_at(names, at + sizeof "GLIBC")));
        }
    }
}

void read_elf(std::string_view bytes, Binary& binary) {
    constexpr std::size_t type_field = 16;
    const std::size_t type = number_at(bytes, type_field, 2);
    binary.kind = type == 1 ? Kind::Object : type == 2 ? Kind::Program : Kind::SharedLibrary;
    if (number_at(bytes, 4, 1) == 1 && type != 0) {
        binary.bits = 32;
        return;
    }
    const std::optional<elf::File> file = elf::read(bytes);
    if (!file) {
        cut_short(binary.name);
    }
    if (file->machine == cuda_machine) {
        binary.format = Format::Cubin;
        binary.kind = Kind::GpuCode;
        binary.gpu_images = {
            {GpuImage::Kind::MachineCode, {}, std::to_string(architecture_of(*file)), {}, bytes.size(), bytes}};
        return;
    }
    read_dynamic_section(*file, binary);
    for (const elf::Symbol& symbol : elf::symbols_of(*file, binary.kind != Kind::Object)) {
        if (symbol.binding != elf::Symbol::Binding::Local && !symbol.name.empty() &&
            (symbol.defined || symbol.binding == elf::Symbol::Binding::Global)) {
            (symbol.defined ? binary.exports : binary.imports).push_back(symbol.name);
        }
    }
    binary.gpu_images = find_gpu_images(bytes);
}

void read_windows(const pe::File& file, std::string_view bytes, Binary& binary) {
    if (!file.is_whole) {
        cut_short(binary.name);
    }
    binary.format = file.is_image ? Format::Pe : Format::Coff;
    binary.kind = !file.is_image ? Kind::Object : file.is_dll ? Kind::SharedLibrary : Kind::Program;
    binary.bits = file.bits;
    binary.exports = file.exports;
    binary.imports = file.imports;
    binary.dependencies.assign(file.dlls.begin(), file.dlls.end());
    for (const std::string_view directive : split(file.directives, {" \0", 2})) {
        binary.directives.push_back(replace_all(directive, "\"", ""));
    }
    binary.gpu_images = find_gpu_images(bytes);
}

/// The word after a directive that starts a line.
std::string_view ptx_directive(std::string_view text, std::string_view name) {
    const std::size_t at = text.find(formatted("\n{} ", name));
    const std::string_view rest = at == std::string_view::npos ? "" : text.substr(at + name.size() + 2, 16);
    return rest.substr(0, rest.find_first_of(" ,\r\n"));
}

std::optional<Binary> read_one(const std::string& name, std::string_view bytes) {
    constexpr std::size_t ptx_preamble = 4096;
    Binary binary{.name = name, .bytes = bytes};
    const std::string_view target = ptx_directive(bytes.substr(0, ptx_preamble), ".target");
    if (bytes.starts_with("\177ELF")) {
        read_elf(bytes, binary);
    } else if (const std::optional<pe::File> file = pe::read(bytes)) {
        read_windows(*file, bytes, binary);
    } else if (bytes.starts_with(fatbin_magic)) {
        if (fatbin_at(bytes).empty()) {
            cut_short(name);
        }
        binary.format = Format::Fatbin;
        binary.kind = Kind::GpuCode;
        binary.gpu_images = find_gpu_images(bytes);
    } else if (target.starts_with("sm_")) {
        binary.format = Format::Ptx;
        binary.kind = Kind::GpuCode;
        binary.gpu_images = {{GpuImage::Kind::Ptx,
                              {},
                              std::string(target.substr(3)),
                              toolchain::parse_version(ptx_directive(bytes, ".version")),
                              bytes.size(),
                              bytes}};
    } else {
        return std::nullopt;
    }
    return binary;
}

// Each member has a header of 60 bytes. A long name is `/` and its offset in the member `//`.
std::vector<Binary> read_archive(const std::string& name, std::string_view members) {
    constexpr std::size_t header_size = 60;
    std::vector<Binary> binaries;
    std::string_view long_names;
    while (!members.empty()) {
        const auto size = static_cast<std::size_t>(leading_number(from(members, 48).substr(0, 10)));
        if (members.size() < header_size || members.substr(header_size - 2, 2) != "`\n" ||
            size > members.size() - header_size) {
            cut_short(name);
        }
        const std::string_view contents = members.substr(header_size, size);
        std::string_view member = trim(members.substr(0, 16));
        members = from(members, header_size + size + size % 2);
        long_names = member == "//" ? contents : long_names;
        if (member.starts_with('/') && (member.size() < 2 || !is_digit(member[1]))) {
            continue;
        }
        member = member.starts_with('/')
                     ? name_at(long_names, static_cast<std::size_t>(leading_number(member.substr(1))))
                     : member;
        member = member.substr(0, member.find('\n'));
        if (std::optional<Binary> binary =
                read_one(formatted("{}({})", name, member.substr(0, member.find_last_not_of('/') + 1)), contents)) {
            binaries.push_back(std::move(*binary));
        }
    }
    return binaries;
}

}  // namespace

std::vector<Binary> read_binaries(const std::string& name, std::string_view bytes) {
    constexpr std::string_view archive_magic = "!<arch>\n";
    if (bytes.starts_with(archive_magic)) {
        return read_archive(name, bytes.substr(archive_magic.size()));
    }
    if (std::optional<Binary> binary = read_one(name, bytes)) {
        return {std::move(*binary)};
    }
    throw Error(
        "{} is not a program, library, object or archive for Linux or Windows, nor a cubin, fatbin or PTX file.", name);
}

}  // namespace cukiln::inspect
