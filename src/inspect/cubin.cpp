// A cubin's sections .nv.info and .nv.info.KERNEL are lists of attributes. Each is a format byte, a byte that says what
// it is, and 16 bits that hold its value or, in format 4, the size of the value that follows.

#include "inspect/cubin.hpp"

#include <map>

#include "support/bytes.hpp"
#include "support/text.hpp"

namespace cukiln::inspect {
namespace {

constexpr std::size_t frame_size = 0x11;
constexpr std::size_t parameter_info = 0x17;
constexpr std::size_t register_count = 0x2f;
constexpr std::size_t large_parameter_info = 0x45;
constexpr std::size_t annotations = 0x55;

template <typename Visit>
void for_attributes(std::string_view bytes, Visit visit) {
    while (bytes.size() >= 4) {
        const std::size_t size = bytes[0] == 4 ? number_at(bytes, 2, 2) : 0;
        visit(number_at(bytes, 1, 1), bytes.substr(4, size));
        bytes = from(bytes, 4 + size);
    }
}

std::vector<std::size_t> parameter_sizes(std::string_view attributes) {
    std::map<std::size_t, std::size_t> by_position;
    for_attributes(attributes, [&](std::size_t kind, std::string_view value) {
        if (kind == parameter_info || kind == large_parameter_info) {
            by_position[number_at(value, 4, 2)] =
                kind == parameter_info ? number_at(value, 8) >> 18U : number_at(value, 8, 2);
        }
    });
    std::vector<std::size_t> sizes;
    sizes.reserve(by_position.size());
    for (const auto& [position, size] : by_position) {
        sizes.push_back(size);
    }
    return sizes;
}

/// An annotation is its kind, which is 1 for a spill, and the offset of an instruction.
std::size_t spill_instructions(std::string_view attributes) {
    std::size_t count = 0;
    for_attributes(attributes, [&](std::size_t kind, std::string_view value) {
        for (std::size_t at = 0; kind == annotations && number_at(value, at) == 1; at += 8) {
            ++count;
        }
    });
    return count;
}

}  // namespace

unsigned architecture_of(const elf::File& cubin) {
    constexpr int first_abi_with_moved_field = 8;
    return (cubin.abi_version >= first_abi_with_moved_field ? cubin.flags >> 8U : cubin.flags) & 0xffU;
}

Cubin read_cubin(const elf::File& file) {
    constexpr unsigned is_entry = 0x10;
    constexpr unsigned is_managed = 0x04;
    std::map<std::string_view, const elf::Section*> sections;
    for (const elf::Section& section : file.sections) {
        sections[section.name] = &section;
    }
    const auto section = [&](const std::string& name) {
        return sections.contains(name) ? *sections[name] : elf::Section{};
    };
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;  // By attribute and symbol.
    for_attributes(section(".nv.info").bytes, [&](std::size_t kind, std::string_view value) {
        numbers[{kind, number_at(value, 0)}] = number_at(value, 4);
    });
    Cubin cubin{architecture_of(file)};
    for (const elf::Symbol& symbol : elf::symbols_of(file)) {
        const std::string name(symbol.name);
        const std::string_view home = symbol.section < file.sections.size() ? file.sections[symbol.section].name : "";
        if (symbol.is_function && symbol.defined && (symbol.other & is_entry) != 0) {
            cubin.kernels.push_back({name, section(".text." + name).size, numbers[{register_count, symbol.index}],
                                     section(".nv.shared." + name).size, numbers[{frame_size, symbol.index}],
                                     parameter_sizes(section(".nv.info." + name).bytes),
                                     spill_instructions(section(".nv.info." + name).bytes)});
        } else if (one_of(home, {".nv.global", ".nv.global.init", ".nv.constant3"}) && !name.starts_with('.') &&
                   !name.starts_with("$str")) {
            cubin.variables.push_back({name, (symbol.other & is_managed) != 0});
        }
    }
    return cubin;
}

}  // namespace cukiln::inspect
