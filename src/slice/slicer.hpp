#pragma once

#include <memory>

#include "slice/emit.hpp"
#include "slice/reach.hpp"

namespace cukiln::slice {

struct Slice {
    std::vector<Index> live;
    std::vector<Index> quiet;  ///< Declarations that would seem unused only because their users are left out.
    std::vector<Piece> pieces;
    bool uses_host_math = false;
    bool uses_positions = false;  ///< Line numbers or file names are part of the program.
};

/// What a slice has to contain.
struct Request {
    bool program = false;            ///< All that shapes this side's output.
    std::span<const Index> checked;  ///< Project declarations whose diagnostics must come out as in the whole file.
    bool all_bodies = true;          ///< Whether `checked` includes the bodies that this side never runs.
    const Slice* beside = nullptr;   ///< A slice that is compiled as well, and whose code need not be read again.
};

/// A name with its innermost namespace, if it has one.
struct OuterName {
    std::string space;
    std::string name;
    bool is_idle = false;  ///< It only has to be defined.
};

struct ProjectFile {
    std::string_view name;
    std::vector<Index> declarations;
};

struct Identity {
    Digest digest;
    bool is_unique = false;  ///< No other file in a program can have it, since the linker would refuse the two.
};

/// Cuts one preprocessed file down to what some of its declarations need. One thread at a time may use it.
class Slicer {
public:
    /// Null if the text has to pass through whole. The text must outlive the slicer.
    static std::unique_ptr<Slicer> create(std::string_view text, const Options& options);
    Slicer(Tree tree, const Options& options);

    /// The launch stubs register each of these, even one that only the device pass sees as a device variable.
    [[nodiscard]] std::vector<OuterName> device_variables() const;
    /// Makes what has these names part of the program.
    void keep(std::span<const OuterName> names);

    Slice slice(const Request& request);
    [[nodiscard]] std::string text(const Slice& slice, bool hide = false) const {
        std::string text = text_of(tree_.source, slice.pieces, hide);
        return for_clang_ ? without_nesting(std::move(text)) : text;
    }
    [[nodiscard]] std::optional<std::string> reveal(std::string_view generated) const {
        return slice::reveal(tree_.source, generated);
    }
    /// The same for two slices that differ only in layout, unless positions are part of the program.
    Digest digest(const Slice& slice);
    /// Changes if any of the project's code in the slice moves.
    [[nodiscard]] Digest digest_of_project_layout(const Slice& slice) const;
    /// Leaves out host functions and the standard library, which shape the GPU code only through what they instantiate.
    Digest digest_without_host_code(const Slice& slice);

    [[nodiscard]] const std::vector<ProjectFile>& project_files() const { return project_files_; }
    [[nodiscard]] std::vector<Index> project_declarations() const;
    [[nodiscard]] std::vector<Index> declarations_from(Origin origin) const;
    /// Of a declaration's own tokens.
    Digest digest(Index declaration);
    /// Stands for the file among those linked with it: its first external definition's head, or else all of the main
    /// file.
    Identity identity();
    /// Whether compiling the slice gives all of the declaration's diagnostics.
    [[nodiscard]] bool holds(const Slice& slice, Index declaration, bool all_bodies) const;
    /// Whether the slice has project code for the GPU that `other` lacks.
    [[nodiscard]] bool adds_device_code(const Slice& slice, const Slice& other) const;
    /// The size of the source text that both slices keep.
    [[nodiscard]] std::size_t shared_size(const Slice& slice, const Slice& other) const;

private:
    /// Of the heads of the namespaces around a declaration.
    Digest scopes_around(Index id);
    void add_whole(Index declaration, bool all_bodies);
    /// The project's nodes that mention a name which the declaration, or a member of it, has.
    std::vector<Index> users_of(Index declaration);
    [[nodiscard]] bool is_warned_if_unused(Index id) const;
    [[nodiscard]] bool is_host_code(const Node& node) const;
    /// Whether the slice uses the host half of the toolkit's maths, whose own needs it then has.
    bool close_with_host_math();
    void add_idle_roots();
    /// Whether a slice has this function with all its users, and so is the one to say if it is unused.
    [[nodiscard]] bool is_judged_in(const Slice& slice, Index id) const;
    [[nodiscard]] bool is_seen(std::span<const Mention> mentions) const;

    Side side_;
    bool for_clang_;
    Tree tree_;
    MentionFinder finder_;
    Rules rules_;
    Reach reach_;
    PieceDigester digester_;
    std::vector<ProjectFile> project_files_;
    std::vector<Mention> always_, kept_, kept_idle_, host_math_, by_host_math_, positions_;
    Index stream_setup_ = none;  ///< The root that may be given a smaller form.
    std::unordered_map<NameId, std::vector<Index>> project_users_;
};

}  // namespace cukiln::slice
