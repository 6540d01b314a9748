// The header never leans on a C compiler to repeat the GPU's layout. Every gap that C would not leave becomes a field,
// and every offset is asserted. Alignment beyond the members' own is dropped: the driver copies bytes.

#include "kernels/c_types.hpp"

#include <utility>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

// NOLINTBEGIN(misc-no-recursion): types nest, and `deepest_type` limits how far.
namespace cukiln::kernels {
namespace {

constexpr int deepest_type = 100;
constexpr std::string_view base_class = "__b_";
constexpr std::string_view bit_field_problem = "is a bit-field that Linux and Windows lay out differently";
constexpr std::string_view bit_field_advice =
    "Give neighbouring bit-fields one type, such as uint32_t, and let them start and end on its boundary";

/// Those that Linux and Windows spell differently underneath, and give the same size.
bool is_portable_alias(std::string_view name) {
    return one_of(name, {"size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "intmax_t", "uintmax_t", "int8_t", "uint8_t",
                         "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t", "int_least64_t",
                         "uint_least64_t", "int_fast64_t", "uint_fast64_t"});
}

bool has_plain_long(const Words& words) { return std::ranges::count(words, "long") % 2 == 1; }

const Entry* without_aliases(const Entry* type) {
    while (type != nullptr && (type->tag == Tag::Typedef || type->tag == Tag::Const || type->tag == Tag::Volatile)) {
        type = type->type;
    }
    return type;
}

std::string declaration_key(const Entry& type) {
    return formatted("{} {} {}", type.name, type.place.line, type.place.file);
}

bool has_virtual_table(const Entry& record) {
    return std::ranges::any_of(record.children, [](const Entry* member) {
        return member->name == "__vptr" ||
               (member->name.starts_with(base_class) && has_virtual_table(*without_aliases(member->type)));
    });
}

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

std::string CType::declare(std::string_view name) const {
    const bool is_tight = before.ends_with("(*") || name.empty();
    return formatted("{}{}{}{}", before, is_tight ? "" : " ", name, after);
}

CType CType::pointer() const {
    const bool is_array = after.starts_with('[');
    return {before + (is_array ? " (*" : "*"), (is_array ? ")" : "") + after, sizeof(void*), sizeof(void*)};
}

CType CType::constant() const {
    CType type = *this;
    type.before = is_const ? before : before.contains("*") ? before + " const" : "const " + before;
    type.is_const = true;
    return type;
}

std::string c_name_of(std::string_view name) {
    std::string result;
    for (const char c : name) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            result += c;
        } else if (c == '-' || c == '*') {
            result += c == '-' ? "minus" : "_pointer";
        } else if (static_cast<unsigned char>(c) > 0x7f) {
            result += formatted("x{:02x}", static_cast<unsigned char>(c));
        } else if (!result.ends_with('_')) {
            result += '_';
        }
    }
    return name.ends_with('>') ? result.substr(0, result.find_last_not_of('_') + 1) : result;
}

std::string Scope::fresh(std::string_view wanted) {
    // Some are macros of common headers.
    const bool is_reserved = one_of(wanted, {"restrict", "typeof", "complex", "I", "near", "far", "small", "interface",
                                             "errno", "linux", "unix", "size_t", "offsetof"});
    const std::string stem = c_name_of(wanted) + (is_reserved ? "_" : "");
    std::string name = stem;
    for (int number = 2; !claim(name); ++number) {
        name = formatted("{}_{}", stem, number);
    }
    return name;
}

CTypes::CTypes(std::string prefix, Words toolkit_folders, std::span<const Description> descriptions, SourceText& text,
               Scope& scope)
    : prefix_(std::move(prefix)), toolkit_folders_(std::move(toolkit_folders)), text_(text), scope_(scope) {
    for (const Description& description : descriptions) {
        for (const Entry& entry : description.entries) {
            if (entry.is_record() && entry.size > 0) {
                complete_records_.try_emplace(declaration_key(entry), &entry);
            }
        }
    }
}

bool CTypes::is_toolkit_file(const std::string& file) const {
    std::error_code missing;
    const std::string path = fs::canonical(plain_name(file), missing).generic_string();
    // NVRTC names no file for some of its built-in types.
    return file.empty() || file.ends_with("__nv_nvrtc_builtin_header.h") ||
           std::ranges::any_of(toolkit_folders_, [&](const std::string& folder) {
               return path.starts_with(fs::path(folder).generic_string() + "/");
           });
}

void CTypes::refuse(const Use& use, std::string_view problem, std::string_view advice) {
    const Entry& entry = use.declared;
    const std::string_view kind = entry.tag == Tag::Parameter ? "parameter" : use.owner.empty() ? "variable" : "field";
    throw Error(
        "{}{} {}{} {}. {}.", entry.place.line == 0 ? "" : formatted("{}:{}: ", entry.place.file, entry.place.line),
        entry.name.empty() ? "an unnamed" : kind, entry.name.empty() ? kind : "'" + unqualified(entry.name) + "'",
        use.owner.empty() ? "" : " of " + use.owner, problem, advice);
}

CType CTypes::type_of(const Entry& declared, const std::string& owner) {
    const Entry* type = declared.type;
    while (declared.tag == Tag::Parameter && type != nullptr && type->tag == Tag::Const) {
        type = type->type;
    }
    return translate(type, {declared, owner});
}

CType CTypes::translate(const Entry* type, Use use) {
    if (++use.depth > deepest_type) {
        refuse(use, formatted("nests types more than {} deep", deepest_type), "Pass it through a void pointer");
    }
    switch (type == nullptr ? Tag::Void : type->tag) {
        case Tag::Void:
        case Tag::FunctionType: return {"void"};
        case Tag::Base: return scalar(*type, use);
        case Tag::Enum: return enumeration(*type);
        case Tag::Struct:
        case Tag::Class:
        case Tag::Union: return record(*type, use);
        case Tag::Volatile:
        case Tag::Restrict: return translate(type->type, use);
        case Tag::Const:
            // A const field would keep C from assigning the struct.
            return use.is_pointee || use.declared.tag == Tag::Variable ? translate(type->type, use).constant()
                                                                       : translate(type->type, use);
        case Tag::Typedef:
            if (is_portable_alias(type->name)) {
                const std::size_t size = without_aliases(type)->size;
                return {type->name, "", size, size};
            }
            if (const Entry* target = without_aliases(type);
                target != nullptr && target->tag == Tag::Base &&
                std::ranges::contains(text_.words_before(*type), "wchar_t")) {
                refuse(use, formatted("is a {}, a wchar_t, which has 4 bytes on Linux and 2 on Windows", type->name),
                       "Use char16_t or char32_t");
            }
            return translate(type->type, use);
        case Tag::Reference:
        case Tag::RvalueReference:
            if (use.declared.tag == Tag::Parameter) {
                refuse(use, "is a reference, which C lacks", "Pass a pointer or a value");
            }
            [[fallthrough]];
        case Tag::Pointer: use.is_pointee = true; return translate(type->type, use).pointer();
        case Tag::Array: {
            const bool is_const = use.is_pointee && type->type != nullptr && type->type->tag == Tag::Const;
            use.is_pointee = false;
            CType array = is_const ? translate(type->type, use).constant() : translate(type->type, use);
            for (auto dimension = type->children.rbegin(); dimension != type->children.rend(); ++dimension) {
                const auto length = static_cast<std::size_t>(std::max<std::int64_t>((*dimension)->value, 0));
                array.after = formatted("[{}]{}", length == 0 ? "" : std::to_string(length), array.after);
                array.size *= length;
            }
            array.is_floating = false;
            return array;
        }
        default: refuse(use, "has a type that C lacks", "Use numbers, pointers, enums and structs of them");
    }
}

// The description calls wchar_t an int, and may forget that a template's long was written int64_t.
CType CTypes::scalar(const Entry& type, const Use& use) {
    const Words written = text_.words_before(use.declared);
    const Words in_template = words_in(use.owner.substr(std::min(use.owner.find('<'), use.owner.size())));
    const bool is_unsigned = type.name.contains("unsigned");
    const bool is_long = has_plain_long(words_in(type.name));
    if (type.name == "wchar_t" || std::ranges::contains(written, "wchar_t") ||
        (std::ranges::contains(in_template, "wchar_t") && one_of(type.name, {"int", "unsigned short"}))) {
        refuse(use, "has the type wchar_t, which has 4 bytes on Linux and 2 on Windows", "Use char16_t or char32_t");
    }
    if (type.name.contains("double") && (type.size != sizeof(double) || has_plain_long(written))) {
        refuse(use, "has the type long double, which has 16 bytes on Linux and 8 on Windows", "Use double");
    }
    if (is_long && (in_template.empty() || has_plain_long(in_template) || has_plain_long(written))) {
        refuse(use, formatted("has the type {}, which has 8 bytes on Linux and 4 on Windows", type.name),
               formatted("Use {0}int64_t or {0}int32_t", is_unsigned ? "u" : ""));
    }
    if (type.size > sizeof(double) || type.name.starts_with('_')) {
        refuse(use, formatted("has the type {}, which C99 lacks", type.name), "Use a struct of uint16_t or uint64_t");
    }
    return {is_long ? formatted("{}int{}_t", is_unsigned ? "u" : "", 8 * type.size) : type.name, "", type.size,
            type.size, one_of(type.name, {"float", "double"})};
}

const Entry& CTypes::complete(const Entry& type) {
    const auto found =
        type.is_record() && type.size == 0 ? complete_records_.find(declaration_key(type)) : complete_records_.end();
    return found == complete_records_.end() ? type : *found->second;
}

const std::string& CTypes::identity_of(const Entry& type) {
    std::string& identity = identities_[&type];
    if (!identity.empty()) {
        return identity;
    }
    Key key("type");
    std::vector<const Entry*> reached{&type};
    std::map<const Entry*, std::size_t> numbers{{&type, 0}};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const Entry& entry = *reached[next];
        // The compiler numbers unnamed types, and whether an alias is kept varies with its version.
        key.add("entry", formatted("{} {} {} {} {} {} {}", static_cast<int>(entry.tag),
                                   entry.name.starts_with("__C") ? "" : entry.name, entry.size, entry.offset,
                                   entry.bits, entry.bits_above, entry.value));
        std::vector<const Entry*> links = entry.children;
        links.push_back(without_aliases(entry.type));
        for (const Entry* link : links) {
            link = link == nullptr ? nullptr : &complete(*link);
            const bool is_shared = link != nullptr && link->is_record();
            const bool is_new = link != nullptr && (!is_shared || numbers.try_emplace(link, reached.size()).second);
            key.add("link", is_shared ? std::to_string(numbers[link]) : "");
            reached.insert(reached.end(), is_new ? 1 : 0, link);
        }
    }
    return identity = key.digest().hex();
}

std::string CTypes::fresh_name(const Entry& type) {
    const std::string name = unqualified(type.name);
    const bool is_unnamed = name.empty() || starts_with_any(name, {"{", "__C", "_Z"});
    const std::string bare = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    // Two libraries may share a name only if it cannot mean two things.
    const bool is_shared = is_toolkit_file(type.place.file) && !is_unnamed && !name.contains("<") && type.is_record() &&
                           (name.starts_with("__") || is_digit(name.back()) || starts_with_any(name, {"CU", "cuda"}));
    return scope_.fresh(formatted("{}_{}", is_shared ? "cukiln" : prefix_, is_unnamed ? "unnamed" : bare));
}

void CTypes::add_declaration(const Entry& type, std::string_view part, const std::string& name, const std::string& text,
                             std::string& to) {
    const bool is_shared = name.starts_with("cukiln_") && is_toolkit_file(type.place.file);
    to += is_shared ? formatted("#ifndef {0}_{1}\n#define {0}_{1}\n{2}#endif\n", name, part, text) : text;
}

CType CTypes::enumeration(const Entry& type) {
    const auto [found, is_new] = named_types_.try_emplace(identity_of(type));
    if (!is_new) {
        return found->second;
    }
    const std::string name = fresh_name(type);
    const bool is_signed = std::ranges::any_of(type.children, [](const Entry* item) { return item->value < 0; });
    const bool fits_int =
        std::ranges::all_of(type.children, [](const Entry* item) { return std::in_range<int>(item->value); });
    const bool is_own = !is_toolkit_file(type.place.file);
    std::string items;
    for (const Entry* item : type.children) {
        const std::string plain = unqualified(item->name);
        const Place place = text_.find(plain, type.place);
        const std::string constant = scope_.fresh(formatted("{}_{}", name, plain));
        items += is_own && place.line != type.place.line ? text_.comment_at(place, fits_int ? "    " : "") : "";
        items += fits_int ? formatted("    {} = {},\n", constant, item->value)
                          : formatted("#define {} (({}){:#x}ULL)\n", constant, name,
                                      static_cast<std::uint64_t>(item->value));
    }
    definitions_ +=
        formatted("{}typedef {}int{}_t {};\n{}\n", is_own ? text_.comment_at(type.place) : "",
                  is_signed || (fits_int && type.size == sizeof(int)) ? "" : "u", 8 * type.size, name,
                  fits_int && !items.empty() ? "enum {\n" + items.substr(0, items.size() - 2) + "\n};\n" : items);
    return found->second = {name, "", type.size, type.size};
}

CType CTypes::record(const Entry& declared, const Use& use) {
    const Entry& type = complete(declared);
    const auto [found, is_new] = named_types_.try_emplace(identity_of(type));
    CType& result = found->second;
    if (is_new) {
        result.before = fresh_name(type);
        result.is_record = true;
        add_declaration(type, "declared", result.before,
                        formatted("typedef {0} {1} {1};\n", type.tag == Tag::Union ? "union" : "struct", result.before),
                        forward_declarations_);
    }
    const bool is_definable = type.size > 0 && !has_virtual_table(type);
    if (!is_definable && !use.is_pointee) {
        refuse(use, formatted("is a {}, which has virtual functions or no definition", unqualified(type.name)),
               "Pass a pointer to it");
    }
    if (is_definable && use.is_pointee && is_new) {
        pointees_.push_back(&type);
    } else if (!use.is_pointee && result.size == 0) {
        define(type, result, use.depth);
    }
    return result;
}

// Compilers agree on a run of bit-fields if they have one size, and their storage units hold nothing else.
std::size_t CTypes::add_bit_fields(std::span<const Field> fields, const Use& use, Scope& names, std::string& text) {
    const std::size_t unit = fields[0].member->size;
    std::size_t bit = 8 * fields[0].offset;
    for (const auto& [member, offset] : fields) {
        const Use own{*member, use.owner, use.depth};
        const std::size_t first = 8 * (offset + unit) - member->bits_above - member->bits;
        if (member->size != unit || first < bit) {
            refuse(own, bit_field_problem, bit_field_advice);
        }
        const std::string type = translate(member->type, own).before;
        for (std::size_t gap = 0; bit < first; bit += gap) {
            gap = std::min(first, round_up(bit + 1, 8 * unit)) - bit;
            text += formatted("    {} {} : {};\n", type, names.fresh("padding"), gap);
        }
        text += member->name.empty() ? "" : text_.comment_at(member->place, "    ");
        text += formatted("    {} {} : {};\n", type, names.fresh(member->name.empty() ? "padding" : member->name),
                          member->bits);
        bit = use.declared.tag == Tag::Union ? bit : first + member->bits;
    }
    return std::max(round_up(bit, 8 * unit) / 8, fields.back().offset + unit);
}

void CTypes::define(const Entry& type, CType& result, int depth) {
    // A base class's members become the struct's own, and an empty member has no bytes to share.
    std::vector<Field> fields;
    const auto gather = [&](const auto& self, const Entry& record, std::size_t start) -> void {
        for (const Entry* member : record.children) {
            const Entry* inner = without_aliases(member->type);
            if (member->name.starts_with(base_class)) {
                self(self, *inner, start + member->offset);
            } else if (member->tag == Tag::Member && !(inner->is_record() && inner->children.empty())) {
                fields.push_back({member, start + member->offset});
            }
        }
    };
    gather(gather, type, 0);
    const std::string& name = result.before;
    const std::string owner = unqualified(type.name);
    const bool is_own = !is_toolkit_file(type.place.file);
    const bool is_union = type.tag == Tag::Union;
    Scope names;
    std::string body;
    Words checks{formatted("sizeof({}) == {}", name, type.size)};
    std::size_t end = 0;
    std::size_t alignment = 1;
    bool is_packed = false;
    const auto pad = [&](std::size_t to, std::size_t natural) {
        if (to > (is_packed ? end : round_up(end, natural)) || (body.empty() && to > 0)) {
            body += formatted("    char {}[{}];\n", names.fresh("padding"), is_union ? to : to - end);
        }
    };
    std::vector<CType> types;
    for (const auto& [member, offset] : fields) {
        const CType& field = types.emplace_back(translate(member->type, {*member, owner, depth}));
        is_packed |= offset % field.alignment != 0 || type.size % field.alignment != 0;
        alignment = std::max(alignment, field.alignment);
    }
    for (std::size_t at = 0; at < fields.size();) {
        const auto& [member, offset] = fields[at];
        if (offset < end && !is_union) {
            const Entry& culprit = member->bits > 0 || at == 0 ? *member : *fields[at - 1].member;
            refuse({culprit, owner}, culprit.bits > 0 ? bit_field_problem : "overlaps the next field",
                   culprit.bits > 0 ? bit_field_advice : "Declare the fields in one plain struct");
        }
        pad(is_union ? 0 : offset, types[at].alignment);
        if (member->bits > 0) {
            const auto run = std::span(fields).subspan(at);
            const auto count = static_cast<std::size_t>(
                std::ranges::find(run, 0, [](const Field& field) { return field.member->bits; }) - run.begin());
            end = std::max(end, add_bit_fields(run.first(count), {type, owner, depth}, names, body));
            at += count;
            continue;
        }
        const std::string wanted =
            member->name.substr(std::min(is_own ? 0 : member->name.find_first_not_of('_'), member->name.size()));
        const std::string field = names.fresh(wanted.empty() ? "unnamed" : wanted);
        body += is_own && member->place.line != type.place.line ? text_.comment_at(member->place, "    ") : "";
        body += formatted("    {};\n", types[at].declare(field));
        checks.push_back(formatted("offsetof({}, {}) == {}", name, field, offset));
        end = std::max(end, offset + types[at++].size);
    }
    pad(type.size, alignment);
    std::string text = formatted("{}{} {} {{\n{}}};\n", is_own ? text_.comment_at(type.place) : "",
                                 is_union ? "union" : "struct", name, body);
    text = is_packed ? "#pragma pack(push, 1)\n" + text + "#pragma pack(pop)\n" : text;
    text += formatted("CUKILN_LAYOUT({}, {});\n", name, join(checks, " &&\n    "));
    add_declaration(type, "defined", name, text, definitions_);
    definitions_ += "\n";
    result.size = type.size;
    result.alignment = is_packed ? 1 : alignment;
}

std::string CTypes::declarations() {
    for (std::size_t next = 0; next < pointees_.size(); ++next) {
        const Entry& type = *pointees_[next];
        record(type, {type, ""});
    }
    return forward_declarations_ + (forward_declarations_.empty() ? "" : "\n") + definitions_;
}

}  // namespace cukiln::kernels
// NOLINTEND(misc-no-recursion)
