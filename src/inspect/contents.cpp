#include "inspect/contents.hpp"

#include <charconv>
#include <utility>

#include "inspect/cubin.hpp"
#include "support/format.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace cukiln::inspect {
namespace {

/// The least length of the private scope's name that starts `text`, such as `_INTERNAL_<hash>_<n>_<file name of n
/// letters>_<more>`. It is 0 for other text.
std::size_t least_length_of_scope(std::string_view text) {
    constexpr std::size_t hash_size = 9;
    for (const std::string_view tag : {"_INTERNAL_", "_GLOBAL__N__"}) {
        if (const std::size_t at = tag.size() + hash_size; text.starts_with(tag) && at < text.size()) {
            return at + static_cast<std::size_t>(leading_number(text.substr(at)));
        }
    }
    return 0;
}

/// Cuts out module ids, which a mangled name holds after their length: `30_INTERNAL_<id>` or `__nv_static_21_<id>`.
std::string without_module_ids(std::string_view text) {
    std::string even;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t length = 0;
        const char* const start = text.data() + at;
        const auto digits =
            static_cast<std::size_t>(std::from_chars(start, text.data() + text.size(), length).ptr - start);
        const std::string_view rest = text.substr(at + digits);
        const std::size_t least = digits > 0 ? least_length_of_scope(rest) : 0;
        // The name before may end in a digit, as in `3__4` and `37_GLOBAL__N__<id>`.
        const bool starts_early =
            least > 0 && digits > 1 && std::cmp_greater_equal(leading_number(text.substr(at + 1)), least);
        if (digits > 0 && even.ends_with("__nv_static_")) {
            at += digits + std::min(length, rest.size()) + 1;
            even += '#';
        } else if (least > 0 && !starts_early) {
            at += digits + std::min(length, rest.size());
            even += '#';
        } else if (digits > 0 && rest.starts_with("__device_stub_")) {
            at += digits;  // The length of a name that may hold an id.
        } else {
            even += text[at++];
        }
    }
    return even;
}

void add_cubin(const elf::File& cubin, Contents& contents) {
    const unsigned architecture = architecture_of(cubin);
    for (const elf::Section& section : cubin.sections) {
        if (starts_with_any(section.name, {".text.", ".nv.shared.", ".nv.constant", ".nv.global"})) {
            const bool is_empty_space = section.name.starts_with(".nv.shared.") || section.name == ".nv.global";
            contents.gpu_code.insert(formatted("sm_{} {}: {} bytes, {}", architecture, without_module_ids(section.name),
                                               section.size, digest_of(is_empty_space ? "" : section.bytes).hex()));
        }
    }
}

void add_symbols(const elf::File& object, Contents& contents) {
    for (const elf::Symbol& symbol : elf::symbols_of(object)) {
        const bool is_module_name = starts_with_any(symbol.name, {"__cudaRegisterLinkedBinary_", "__fatbinwrap_"});
        if (symbol.binding != elf::Symbol::Binding::Local && !is_module_name) {
            const std::string_view kind = !symbol.defined                                  ? "undefined"
                                          : symbol.binding == elf::Symbol::Binding::Global ? "global"
                                                                                           : "weak";
            const bool is_incidental =
                kind == "undefined" ||
                (kind == "weak" &&
                 (symbol.is_function || starts_with_any(symbol.name, {"_ZT", "_ZZ", "_ZGVZ", "DW.ref."})));
            (is_incidental ? contents.incidental_symbols : contents.host_symbols)
                .insert(formatted("{} {}", kind, without_module_ids(symbol.name)));
        }
    }
    for (const elf::Section& section : object.sections) {
        if (starts_with_any(section.name, {".init_array", ".fini_array"})) {
            contents.host_symbols.insert(formatted("{} of {} bytes", section.name, section.size));
        }
    }
}

/// A line for each of the first few things that only `own` has.
std::string extras(const std::set<std::string>& own, std::string_view label, const std::set<std::string>& other) {
    constexpr std::size_t shown = 10;
    Words only;
    std::ranges::set_difference(own, other, std::back_inserter(only));
    std::string text;
    for (std::size_t at = 0; at < std::min(only.size(), shown); ++at) {
        text += formatted("\n  only in {}: {}", label, only[at]);
    }
    return text;
}

}  // namespace

Comparison compare(const Contents& first, std::string_view first_label, const Contents& second,
                   std::string_view second_label) {
    const auto differences = [&](std::set<std::string> Contents::* part) {
        return extras(first.*part, first_label, second.*part) + extras(second.*part, second_label, first.*part);
    };
    // PTX also numbers things that never reach machine code, so it decides only where there is none.
    const bool has_machine_code = !first.gpu_code.empty() || !second.gpu_code.empty();
    const auto gpu_part = has_machine_code ? &Contents::gpu_code : &Contents::ptx;
    if (const std::string found = differences(gpu_part) + differences(&Contents::host_symbols); !found.empty()) {
        return {false, "different:" + found};
    }
    const std::string incidental = differences(&Contents::incidental_symbols);
    return {true, formatted("same: {} {}, {} host symbols{}{}", (first.*gpu_part).size(),
                            has_machine_code ? "GPU code and data sections" : "PTX modules", first.host_symbols.size(),
                            incidental.empty() ? "" : "; the host compiler inlined differently:", incidental)};
}

Contents contents_of(std::string_view bytes) {
    Contents contents;
    for (std::size_t at = 0; (at = bytes.find(elf::magic, at)) != std::string_view::npos; ++at) {
        if (const std::optional<elf::File> file = elf::read(bytes.substr(at))) {
            (file->machine == cuda_machine ? add_cubin : add_symbols)(*file, contents);
        }
    }
    for (std::size_t at = 0; (at = bytes.find("\n.version ", at)) != std::string_view::npos; ++at) {
        const std::string_view module = bytes.substr(at, bytes.find('\0', at) - at);
        if (module.contains("\n.target ")) {
            contents.ptx.insert(formatted("PTX {}", digest_of(without_module_ids(module)).hex()));
        }
    }
    return contents;
}

}  // namespace cukiln::inspect
