#pragma once

#include <set>
#include <span>

#include "kernels/source_text.hpp"

namespace cukiln::kernels {

/// A type in C's words.
struct CType {
    std::string before;  ///< What goes before a declared name, such as `float (*`.
    std::string after;   ///< Such as `)[3]`.
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool is_floating = false;
    bool is_const = false;
    bool is_record = false;

    [[nodiscard]] std::string declare(std::string_view name) const;
    [[nodiscard]] CType pointer() const;
    [[nodiscard]] CType constant() const;
};

/// Hands out names that are not keywords of C or C++, and not taken.
class Scope {
public:
    std::string fresh(std::string_view wanted);
    /// False if it is taken.
    bool claim(const std::string& name) { return taken_.insert(name).second; }

private:
    std::set<std::string> taken_;
};

/// `sum_float_4` for `sum<float, 4>`.
std::string c_name_of(std::string_view name);

/// Translates types into C99 with the GPU's layout, and collects the declarations that they need.
class CTypes {
public:
    /// The toolkit's types, which are under `toolkit_folders`, have the same names in every library.
    CTypes(std::string prefix, Words toolkit_folders, std::span<const Description> descriptions, SourceText& text,
           Scope& scope);

    /// The type of a parameter or variable. `owner` is the name of its kernel, if it has one.
    /// One that C or Windows cannot share is an error.
    CType type_of(const Entry& declared, const std::string& owner);
    [[nodiscard]] bool is_toolkit_file(const std::string& file) const;
    /// Each after those that it needs.
    std::string declarations();

private:
    /// The declaration that a type is being translated for.
    struct Use {
        const Entry& declared;
        std::string owner;
        int depth = 0;
        bool is_pointee = false;
    };
    struct Field {
        const Entry* member;
        std::size_t offset;
    };

    [[noreturn]] static void refuse(const Use& use, std::string_view problem, std::string_view advice);
    CType translate(const Entry* type, Use use);
    CType scalar(const Entry& type, const Use& use);
    CType enumeration(const Entry& type);
    CType record(const Entry& type, const Use& use);
    void define(const Entry& type, CType& result, int depth);
    std::size_t add_bit_fields(std::span<const Field> fields, const Use& use, Scope& names, std::string& text);
    const Entry& complete(const Entry& type);
    /// The same for the same type in any source and for any architecture, unless its layout differs.
    const std::string& identity_of(const Entry& type);
    std::string fresh_name(const Entry& type);
    void add_declaration(const Entry& type, std::string_view part, const std::string& name, const std::string& text,
                         std::string& to);

    std::string prefix_;
    Words toolkit_folders_;
    SourceText& text_;
    Scope& scope_;
    std::map<std::string, const Entry*> complete_records_;
    std::map<const Entry*, std::string> identities_;
    std::map<std::string, CType> named_types_;
    std::vector<const Entry*> pointees_;
    std::string forward_declarations_;
    std::string definitions_;
};

}  // namespace cukiln::kernels
