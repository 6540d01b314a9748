#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cukiln::kernels {

/// DWARF's numbers.
enum class Tag : std::uint16_t {  // NOLINT(performance-enum-size): vendors' tags take 16 bits.
    Array = 0x01,
    Class = 0x02,
    Enum = 0x04,
    Parameter = 0x05,
    Member = 0x0d,
    Pointer = 0x0f,
    Reference = 0x10,
    Struct = 0x13,
    FunctionType = 0x15,
    Typedef = 0x16,
    Union = 0x17,
    Dimension = 0x21,
    Base = 0x24,
    Const = 0x26,
    Enumerator = 0x28,
    Function = 0x2e,
    Variable = 0x34,
    Volatile = 0x35,
    Restrict = 0x37,
    Void = 0x3b,
    RvalueReference = 0x42,
};

struct Place {
    std::string file;
    std::size_t line = 0;
};

/// One declaration or type, as NVIDIA's compiler describes it to a debugger.
struct Entry {
    Tag tag = Tag::Void;
    std::string name;  ///< Mangled, for variables, enums and enumerators inside a scope.
    std::string symbol;
    Place place;
    const Entry* type = nullptr;
    std::vector<const Entry*> children;
    std::size_t size = 0;  ///< 0 for a struct that the source never looks into.
    std::size_t offset = 0;
    std::size_t bits = 0;
    std::size_t bits_above = 0;  ///< In the `size` bytes at `offset`.
    std::int64_t value = 0;      ///< An enumerator's, or the length of a dimension.

    [[nodiscard]] bool is_record() const { return tag == Tag::Struct || tag == Tag::Class || tag == Tag::Union; }
};

/// What one source declares, when it is compiled for one architecture. Entries point to each other, so it only moves.
struct Description {
    std::deque<Entry> entries;
    std::map<std::string, std::vector<std::size_t>> parameter_sizes;  ///< By each kernel's symbol.
    std::map<std::string, bool> variables;                            ///< Each symbol, and whether it is managed.
    std::vector<std::pair<std::string, std::string>> instances;       ///< CUKILN_INSTANCE's names, and their symbols.
};

/// `ptx` was compiled with -G.
Description read_description(std::string_view ptx);

/// The last part of a name that may be mangled: `red` for `_ZN5Color3redE`.
std::string unqualified(const std::string& name);

}  // namespace cukiln::kernels
