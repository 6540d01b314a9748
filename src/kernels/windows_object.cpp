// runtime/c/windows_object.c comes ready compiled. Each function of the library is a few instructions that load the
// address of its cukiln_entry and jump there. They do not touch the stack, so they need no unwinding tables.

#include "kernels/windows_object.hpp"

#include <array>
#include <bit>

#include "support/bytes.hpp"
#include "support/coff.hpp"
#include "support/error.hpp"
#include "windows_object_bytes.hpp"

namespace cukiln::kernels {
namespace {

using namespace std::string_view_literals;

constexpr auto float_to_integer_register = std::to_array({"\x66\x48\x0f\x7e\xca"sv,    // movq rdx, xmm1
                                                          "\x66\x49\x0f\x7e\xd0"sv,    // movq r8, xmm2
                                                          "\x66\x49\x0f\x7e\xd9"sv});  // movq r9, xmm3
constexpr std::string_view address_to_rax = "\x48\x8d\x05";
constexpr std::string_view address_to_rdx = "\x48\x8d\x15";
constexpr std::string_view jump = "\xe9";

/// A new section, with a symbol for its start.
struct Part {
    coff::Section section;
    std::uint32_t symbol = 0;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(section.bytes.size()); }

    /// Returns where they start.
    std::uint32_t add_aligned(std::string_view bytes) {
        constexpr std::size_t alignment = 16;
        section.bytes.resize((size() + alignment - 1) / alignment * alignment);
        const std::uint32_t start = size();
        section.bytes += bytes;
        return start;
    }

    void refer(std::uint32_t target, std::uint32_t offset, coff::Use use) {
        section.relocations.push_back({size(), target, use});
        section.bytes += little_endian(offset, use == coff::Use::Address ? 8 : 4);
    }
};

class Writer {
public:
    explicit Writer(const std::string& prefix)
        : object_(coff::read({reinterpret_cast<const char*>(windows_object_bytes), sizeof windows_object_bytes})) {
        for (coff::Symbol& symbol : object_.symbols) {
            runtime_[symbol.name] = static_cast<std::uint32_t>(&symbol - object_.symbols.data());
            symbol.is_external &= symbol.section == 0 || symbol.name.starts_with("cukiln_gpu_");
            symbol.name = replace_all(symbol.name, "cukiln_gpu_", prefix + "_gpu_");
        }
        auto number = static_cast<std::uint16_t>(object_.sections.size());
        for (Part* part : {&text_, &constants_, &data_}) {
            part->symbol = static_cast<std::uint32_t>(object_.symbols.size());
            object_.symbols.push_back({part->section.name, 0, ++number});
        }
    }

    void add_module(std::string_view image, int oldest_driver) {
        modules_.push_back(data_.size());
        data_.refer(constants_.symbol, constants_.add_aligned(image), coff::Use::Address);
        data_.section.bytes += little_endian(static_cast<std::uint64_t>(oldest_driver), 8) + little_endian(0, 8);
    }

    void add_function(const Function& function) {
        std::string passing;
        std::string code;
        for (const Parameter& parameter : function.parameters) {
            if (parameter.type.is_floating && passing.size() < float_to_integer_register.size()) {
                code += float_to_integer_register.at(passing.size());
            }
            passing += std::has_single_bit(parameter.type.size) && parameter.type.size <= 8 ? 'v' : 'p';
        }
        const std::uint32_t entry = data_.size();
        data_.refer(data_.symbol, modules_[function.source], coff::Use::Address);
        data_.refer(constants_.symbol, constants_.add_aligned(function.symbol + '\0'), coff::Use::Address);
        data_.refer(constants_.symbol, constants_.add_aligned(passing + '\0'), coff::Use::Address);
        data_.section.bytes +=
            little_endian(function.is_managed ? 1 : 0, 8) + little_endian(0, 8) + little_endian(0, 8);

        code += function.is_launcher() ? address_to_rax : address_to_rdx;
        object_.symbols.push_back(
            {function.name, text_.add_aligned(code), object_.symbols[text_.symbol].section, true, true});
        text_.refer(data_.symbol, entry, coff::Use::Relative);
        text_.section.bytes += jump;
        text_.refer(runtime_.at(function.is_launcher() ? "cukiln_launch_registers"
                                                       : formatted("cukiln_{}_variable", function.action)),
                    0, coff::Use::Relative);
    }

    std::string finish() && {
        if (data_.section.relocations.size() > coff::most_relocations) {
            throw Error("a Windows kernel library holds at most 20,000 functions. Split it in two.");
        }
        for (Part* part : {&text_, &constants_, &data_}) {
            object_.sections.push_back(std::move(part->section));
        }
        return coff::write(object_);
    }

private:
    coff::Object object_;
    std::map<std::string, std::uint32_t> runtime_;
    Part text_{{".text$k", coff::code_flags}};
    Part constants_{{".rdata$k", coff::constant_flags}};
    Part data_{{".data$k", coff::data_flags}};
    std::vector<std::uint32_t> modules_;
};

}  // namespace

std::string windows_object(const Interface& interface, const GpuCode& code) {
    Writer writer(interface.prefix);
    for (const std::string& image : code.images) {
        writer.add_module(image, code.oldest_driver);
    }
    for (const Function& function : interface.functions) {
        writer.add_function(function);
    }
    return std::move(writer).finish();
}

}  // namespace cukiln::kernels
