#include "package/exports.hpp"

#include <map>
#include <set>
#include <utility>

#include "slice/tree.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace cukiln::package {
namespace {

using namespace slice;

/// The header that a C program would include for a library's type. Empty for those that are always included.
std::string header_with(std::string_view type, const fs::path& file) {
    const std::string name = file.filename().string();
    if (type.ends_with("_t") && starts_with_any(type, {"size", "ptrdiff", "wchar", "int", "uint"})) {
        return "";
    }
    return one_of(name, {"driver_types.h", "vector_types.h", "texture_types.h", "surface_types.h"})
               ? "cuda_runtime_api.h"
           : one_of(name, {"windef.h", "minwindef.h", "winnt.h", "basetsd.h"}) ? "windows.h"
           : type == "FILE"                                                    ? "stdio.h"
                                                                               : name;
}

class Reader {
public:
    Reader(const Tree& tree, bool is_c) : tree_(tree), source_(tree.source), is_c_(is_c) {
        for (const Pragma& pragma : source_.pragmas) {
            packs_ |= is_project(source_.region_of(pragma.token).origin) && text_at(pragma.token).contains("pack");
        }
        for (Index id = 0; id < tree.nodes.size(); ++id) {
            if (const Node& node = tree.nodes[id]; node.part == Part::Declaration && !node.in_template) {
                note(id, tree.declaration_of(node));
            }
        }
    }

    SourceExports run() && {
        for (const Index id : definitions_) {
            const Node& node = tree_.nodes[id];
            const Declaration& d = tree_.declaration_of(node);
            const std::string_view name = source_.spelling(d.name.name);
            if (with_c_linkage_.contains(name) && !private_.contains(name)) {
                const Range head{node.first, std::min(d.body, d.end)};
                Export item{std::string(name), marked_.contains(name), in_c(head, true) + ";"};
                add_types(head, item);
                result_.functions.push_back(std::move(item));
            }
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] std::string_view text_at(Index at) const {
        return source_.text.substr(source_.tokens[at].offset, source_.end_offset(at) - source_.tokens[at].offset);
    }

    [[nodiscard]] bool has_c_linkage(Index id) const {
        for (; id != none; id = tree_.nodes[id].parent) {
            const Index at = tree_.grammar().skip_noise(tree_.nodes[id].first);
            if (source_.kind(at) == Kind::Extern && source_.kind(at + 1) == Kind::Literal) {
                return text_at(at + 1) == "\"C\"";
            }
        }
        return is_c_;
    }

    void note(Index id, const Declaration& d) {
        const Node& node = tree_.nodes[id];
        if ((d.form == Form::Type || d.form == Form::Alias) && node.lookup_namespace == none) {
            tree_.for_declared_names(d, [&](Index at) { types_[source_.name(at)].push_back(id); });
        }
        if (!is_project(node.origin)) {
            return;
        }
        bool is_marked = false;
        for (Index at = node.first; at < std::min({d.body, d.type_body, d.end}); ++at) {
            is_marked |= source_.kind(at) == Kind::Name && source_.spelling(at).contains("dllexport");
        }
        result_.marks_anything |= is_marked;
        if (d.form != Form::Function || source_.kind(d.name.name) != Kind::Name || d.name.qualified()) {
            return;
        }
        const std::string_view name = source_.spelling(d.name.name);
        const bool is_private = d.is_static || node.in_unnamed_namespace || (d.on_device && !d.on_host) ||
                                ((d.is_inline || d.is_constexpr) && !is_marked) || one_of(name, {"main", "DllMain"});
        for (const auto& [holds, names] :
             {std::pair{is_marked, &marked_}, {has_c_linkage(id), &with_c_linkage_}, {is_private, &private_}}) {
            if (holds) {
                names->insert(name);
            }
        }
        if (d.is_definition) {
            definitions_.push_back(id);
        }
    }

    /// The tokens, less what C lacks and does not need: attributes, linkage, `std::`, `noexcept` and default arguments.
    [[nodiscard]] std::string in_c(Range range, bool is_function) const {
        std::string text;
        bool has_gap = false;
        for (Index at = range.first; at < range.end; ++at) {
            const Kind kind = source_.kind(at);
            const std::string_view word = text_at(at);
            has_gap |= at > 0 && source_.tokens[at].offset > source_.end_offset(at - 1);
            if (tree_.grammar().is_attribute(at)) {
                at = std::min(tree_.grammar().skip_attribute(at), range.end) - 1;
            } else if (kind == Kind::Extern || (word == "std" && source_.kind(at + 1) == Kind::Scope)) {
                at += one_of(text_at(at + 1), {"\"C\"", "::"}) ? 1U : 0U;
            } else if (one_of(word, {"noexcept", "throw"})) {
                at = source_.kind(at + 1) == Kind::OpenParen ? source_.after(at + 1) - 1 : at;
            } else if (kind == Kind::Assign && is_function) {
                while (source_.kind(at + 1) != Kind::Comma && source_.kind(at + 1) != Kind::Close &&
                       at + 1 < range.end) {
                    at = source_.after(at + 1) - 1;
                }
                has_gap = false;
            } else if (!one_of(word, {"__restrict", "__restrict__", "inline", "constexpr"}) && kind != Kind::Implied) {
                const bool is_empty_list = kind == Kind::OpenParen && source_.after(at) == at + 2;
                text.append(std::exchange(has_gap, false) && !text.empty() ? " " : "")
                    .append(word)
                    .append(is_empty_list ? "void" : "");
            }
        }
        return text;
    }

    /// Whether a C compiler would lay the class out as C++ did. Attributes could change that, and are not copied.
    [[nodiscard]] bool is_plain(const Node& node, const Declaration& d) const {
        bool is_plain = !packs_ && text_at(tree_.grammar().skip_noise(node.first)) != "class";
        for (Index at = node.first; at < node.end; ++at) {
            const Kind kind = source_.kind(at);
            is_plain &= kind != Kind::Attribute && kind != Kind::Access && kind != Kind::Static && kind != Kind::Less &&
                        kind != Kind::Scope && kind != Kind::Assign && (kind != Kind::Colon || at > d.type_body);
        }
        return is_plain && node.subtree_end == node.owner + 1;
    }

    /// `mentioned` becomes the tokens whose names have to be declared before it.
    [[nodiscard]] Words declarations_of(const Node& node, Range& mentioned) const {
        const Declaration& d = tree_.declaration_of(node);
        mentioned = {node.first, node.end};
        if (source_.kind(node.first) == Kind::Using) {
            return {formatted("typedef {} {};", in_c({d.name.end + 1, node.end - 1}, false), text_at(d.name.name))};
        }
        const bool is_opaque = d.type_body != none && !d.is_enum && !is_plain(node, d);
        if (d.form == Form::Alias) {
            return {is_opaque ? formatted("typedef struct {0} {0};", text_at(d.name.name)) : in_c(mentioned, false)};
        }
        const std::string_view name = d.type.valid() ? text_at(d.type.name) : "";
        const std::string_view key = d.is_enum ? "enum" : text_at(node.first) == "union" ? "union" : "struct";
        const bool has_own_alias = d.type.valid() && tree_.facts[source_.name(d.type.name)].is_alias;
        const std::string alias = name.empty() || has_own_alias ? "" : formatted("typedef {0} {1} {1};", key, name);
        if (is_opaque || d.type_body == none) {
            mentioned = {};
            return {alias};
        }
        return d.is_enum ? Words{in_c(mentioned, false), alias} : Words{alias, in_c(mentioned, false)};
    }

    void add_types(Range head, Export& item) const {
        std::map<Index, Words> found;
        for (std::vector<Range> pending{head}; !pending.empty();) {
            const Range range = pending.back();
            pending.pop_back();
            for (Index at = range.first; at < range.end; ++at) {
                const auto type = source_.kind(at) == Kind::Name ? types_.find(source_.name(at)) : types_.end();
                for (const Index id : type == types_.end() ? std::vector<Index>{} : type->second) {
                    const Node& node = tree_.nodes[id];
                    if (is_project(node.origin) && !found.contains(id)) {
                        found[id] = declarations_of(node, pending.emplace_back());
                    } else if (!is_project(node.origin) && id == type->second[0] && at != range.end - 1 &&
                               source_.kind(at + 1) != Kind::Comma && source_.kind(at + 1) != Kind::Semicolon) {
                        item.headers.push_back(header_with(text_at(at), source_.region_of(node.first).marker.file()));
                    }
                }
            }
        }
        for (const auto& [id, declarations] : found) {
            append(item.types, declarations);
        }
        std::erase(item.types, "");
        std::erase(item.headers, "");
    }

    const Tree& tree_;
    const Source& source_;
    bool is_c_;
    bool packs_ = false;
    std::map<NameId, std::vector<Index>> types_;
    std::set<std::string_view> with_c_linkage_, marked_, private_;
    std::vector<Index> definitions_;
    SourceExports result_;
};

}  // namespace

SourceExports read_exports(std::string_view preprocessed, bool is_c) {
    std::optional<Source> source = read_source(preprocessed, [](const std::string&) { return false; });
    const std::optional<Tree> tree = source ? parse(std::move(*source)) : std::nullopt;
    return tree ? Reader(*tree, is_c).run() : SourceExports{};
}

}  // namespace cukiln::package
