#pragma once

#include "slice/grammar.hpp"

namespace cukiln::slice {

enum class Form : std::uint8_t {
    Unclassified,
    Type,  ///< A class or enum, with no declarator after it.
    Alias,
    Variable,
    Function,
    Guide,
    Concept,
    Assertion,
    UsingDeclaration,
    UsingDirective,
    NamespaceAlias,
};

/// The shape of one declaration in a namespace or a class, as token positions.
struct Declaration {
    Index end = none;
    Index template_parameters = none;  ///< The `<` of the first `template <...>` that is not empty.
    QualifiedId type;                  ///< A named type in the specifiers, or the class or enum being declared.
    QualifiedId name;                  ///< The first declarator.
    Index type_body = none;
    Index parameters = none;
    Index body = none;         ///< A function's `{`, unless it has a function-try-block.
    Index initializer = none;  ///< Or whatever else follows a variable's first declarator.
    Form form = Form::Unclassified;

    bool is_specialization : 1 = false;  ///< `template <>`
    bool has_two_headers : 1 = false;    ///< A member template, defined outside its class template.
    bool is_instantiation : 1 = false;   ///< `template` with no list
    bool is_extern : 1 = false;
    bool is_static : 1 = false;
    bool is_inline : 1 = false;
    bool is_constexpr : 1 = false;
    bool is_const : 1 = false;
    bool is_volatile : 1 = false;
    bool is_virtual : 1 = false;
    bool is_friend : 1 = false;
    bool is_typedef : 1 = false;
    bool is_deduced : 1 = false;  ///< `auto` or `decltype(auto)`, with no trailing return type
    bool is_builtin_type : 1 = false;
    bool is_pointer : 1 = false;  ///< Or a reference or an array.
    bool has_class_key : 1 = false;
    bool is_enum : 1 = false;
    bool is_definition : 1 = false;
    bool is_structor : 1 = false;  ///< A constructor, destructor or conversion: a function with no return type.
    bool has_more_declarators : 1 = false;

    bool on_host : 1 = false;
    bool on_device : 1 = false;  ///< Any of `__device__`, `__global__`, `__constant__`, `__shared__`, `__managed__`.
    bool is_kernel : 1 = false;
    bool is_device_builtin : 1 = false;
    bool is_forced : 1 = false;  ///< An attribute gives it an effect even if nothing names it.

    [[nodiscard]] bool is_template() const { return template_parameters != none; }
};

/// Reads the declaration at `first`. If its form is not understood, it is taken to run to the next `;`.
Declaration read_declaration(const Grammar& grammar, Index first, bool in_class);

}  // namespace cukiln::slice
