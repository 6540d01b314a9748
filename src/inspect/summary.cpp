#include "inspect/summary.hpp"

#include <lz4.h>
#include <zstd.h>

#include <array>
#include <set>

#include "inspect/cubin.hpp"
#include "support/error.hpp"

namespace cukiln::inspect {
namespace {

constexpr auto format_names = std::to_array({"ELF", "PE", "COFF", "fatbin", "cubin", "PTX"});
constexpr auto kind_names = std::to_array({"object", "shared library", "program", "GPU code"});
constexpr auto image_names = std::to_array({"machine code", "PTX", "LTO code", "other"});

template <typename Names, typename Enum>
const char* name_in(const Names& names, Enum value) {
    return names.at(static_cast<std::size_t>(value));
}

std::string unpacked(const GpuImage& image, const std::string& file) {
    constexpr std::size_t largest = (std::size_t{1} << 31U) - 1;
    constexpr std::size_t best_ratio = 10'000;
    if (image.packing == GpuImage::Packing::None) {
        return std::string(image.stored);
    }
    std::string bytes(image.size <= std::min(largest, best_ratio * image.stored.size()) ? image.size : 0, '\0');
    const std::size_t size = image.packing == GpuImage::Packing::Zstd
                                 ? ZSTD_decompress(bytes.data(), bytes.size(), image.stored.data(), image.stored.size())
                                 : static_cast<std::size_t>(LZ4_decompress_safe(image.stored.data(), bytes.data(),
                                                                                static_cast<int>(image.stored.size()),
                                                                                static_cast<int>(bytes.size())));
    if (size > bytes.size()) {
        throw Error("the code for sm_{} in {} is damaged. Build or copy it again.", image.architecture, file);
    }
    return bytes;
}

Json gpu_code_of(const std::vector<Binary>& binaries) {
    std::map<std::tuple<int, std::string, GpuImage::Kind, toolchain::Version>, std::array<std::size_t, 3>> totals;
    for (const Binary& binary : binaries) {
        for (const GpuImage& image : binary.gpu_images) {
            auto& [count, stored, size] =
                totals[{leading_number(image.architecture), image.architecture, image.kind,
                        image.kind == GpuImage::Kind::Ptx ? image.version : toolchain::Version{}}];
            ++count;
            stored += image.stored.size();
            size += image.size;
        }
    }
    Json list = Json::array();
    for (const auto& [key, total] : totals) {
        const auto& [number, architecture, kind, version] = key;
        list.push_back({{"architecture", architecture},
                        {"kind", name_in(image_names, kind)},
                        {"version", version.empty() ? Json() : Json(toolchain::text_of(version))},
                        {"modules", total[0]},
                        {"stored_bytes", total[1]},
                        {"bytes", total[2]}});
    }
    return list;
}

/// Null if there are too many.
Json kernels_of(const std::string& name, const std::vector<Binary>& binaries, const Wanted& wanted) {
    std::vector<const GpuImage*> images;
    std::size_t size = 0;
    for (const Binary& binary : binaries) {
        for (const GpuImage& image : binary.gpu_images) {
            if (image.kind == GpuImage::Kind::MachineCode &&
                (wanted.architectures.empty() || std::ranges::contains(wanted.architectures, image.architecture))) {
                size += images.emplace_back(&image)->size;
            }
        }
    }
    if (size > most_code_by_default && !wanted.all_kernels) {
        return nullptr;
    }
    Json list = Json::array();
    for (const GpuImage* image : images) {
        const std::string bytes = unpacked(*image, name);
        for (const Kernel& kernel : read_cubin(elf::read(bytes).value_or(elf::File{})).kernels) {
            list.push_back({{"name", demangled(kernel.symbol)},
                            {"symbol", kernel.symbol},
                            {"architecture", image->architecture},
                            {"registers", kernel.registers},
                            {"shared_bytes", kernel.shared_bytes},
                            {"stack_bytes", kernel.stack_bytes},
                            {"spill_instructions", kernel.spill_instructions},
                            {"code_bytes", kernel.code_bytes}});
        }
    }
    return list;
}

std::string size_text(const Json& bytes) {
    const double size = bytes.get<double>();
    return size < 1e4   ? formatted("{:.0f} B", size)
           : size < 1e7 ? formatted("{:.0f} KB", size / 1e3)
                        : formatted("{:.0f} MB", size / 1e6);
}

std::string list_text(std::string_view title, const Json& names) {
    constexpr std::size_t shown = 40;
    std::string text = names.empty() ? "" : formatted("\n{} ({})\n", title, names.size());
    for (std::size_t at = 0; at < std::min(names.size(), shown); ++at) {
        text += formatted("  {}\n", demangled(names[at]));
    }
    return text + (names.size() > shown ? "  ... --json has them all\n" : "");
}

}  // namespace

Json summary_of(const std::string& name, std::string_view bytes, const Wanted& wanted) {
    const std::vector<Binary> binaries = read_binaries(name, bytes);
    const bool is_archive = binaries.empty() || binaries[0].name != name;
    std::set<std::string_view> exports;
    std::set<std::string> dependencies;
    std::set<std::string> members;
    for (const Binary& binary : binaries) {
        exports.insert_range(binary.exports);
        dependencies.insert_range(binary.dependencies);
        if (is_archive) {
            members.insert(binary.name.substr(name.size() + 1, binary.name.size() - name.size() - 2));
        }
    }
    return {{"file", name},
            {"format", binaries.empty() ? Json() : Json(name_in(format_names, binaries[0].format))},
            {"kind", is_archive ? "archive" : name_in(kind_names, binaries[0].kind)},
            {"bits", binaries.empty() ? Json() : Json(binaries[0].bits)},
            {"bytes", bytes.size()},
            {"members", members},
            {"gpu_code", gpu_code_of(binaries)},
            {"kernels", kernels_of(name, binaries, wanted)},
            {"exports", exports},
            {"dependencies", dependencies}};
}

std::string text_of(const Json& summary) {
    const auto word = [](const Json& value) {
        return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
    };
    std::string text = formatted(
        "{}: {}{}, {}\n", word(summary["file"]),
        summary["format"].is_null() ? "" : formatted("{}-bit {} ", word(summary["bits"]), word(summary["format"])),
        word(summary["kind"]), size_text(summary["bytes"]));
    text += summary["gpu_code"].empty()
                ? "\nNo GPU code\n"
                : formatted("\n{:<26}{:>9}{:>10}{:>10}\n", "GPU code", "modules", "stored", "unpacked");
    for (const Json& code : summary["gpu_code"]) {
        text += formatted("  sm_{:<6}{:<15}{:>9}{:>10}{:>10}\n", word(code["architecture"]),
                          word(code["kind"]) + " " + word(code["version"]), word(code["modules"]),
                          size_text(code["stored_bytes"]), size_text(code["bytes"]));
    }
    const auto row = [](const auto&... cells) { return formatted("{:<10}{:>10}{:>8}{:>8}{:>8}{:>9}  {}\n", cells...); };
    text += summary["kernels"].is_null() ? "\nThere are many kernels. List them with --kernels, or some with --arch.\n"
            : summary["kernels"].empty()
                ? ""
                : "\n" + row("Kernels", "registers", "shared", "stack", "spills", "code", "name");
    for (const Json& kernel : summary["kernels"]) {
        text += row("  sm_" + word(kernel["architecture"]), word(kernel["registers"]), word(kernel["shared_bytes"]),
                    word(kernel["stack_bytes"]), word(kernel["spill_instructions"]), word(kernel["code_bytes"]),
                    word(kernel["name"]));
    }
    return text + list_text("Members", summary["members"]) + list_text("Exports", summary["exports"]) +
           list_text("Dependencies", summary["dependencies"]);
}

std::string printed(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace cukiln::inspect
