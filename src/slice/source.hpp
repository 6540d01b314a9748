#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "slice/markers.hpp"
#include "slice/names.hpp"

namespace cukiln::slice {

/// Whose code a stretch of text is. The slicer assumes more about code that is later in this list.
enum class Origin : std::uint8_t { MainFile, ProjectHeader, System, Toolkit, Standard };

inline bool is_project(Origin origin) { return origin <= Origin::ProjectHeader; }

/// The toolkit and the standard library are known not to register things through templates or rely on exotic
/// conversions.
inline bool is_known_library(Origin origin) { return origin >= Origin::Toolkit; }

using IsToolkitFile = std::function<bool(const std::string& path)>;

/// The text from one line marker to the next.
struct Region {
    Index offset = 0;
    Index first_token = 0;
    Origin origin = Origin::MainFile;
    Marker marker;
};

struct Pragma {
    enum class Role : std::uint8_t {
        Push,      ///< Saves its family's state.
        Set,       ///< Holds until its family's next pop, whatever declarations come and go.
        Pop,       ///< Restores its family's state.
        Attached,  ///< Goes with the declaration or statement after it.
        Unknown,
    };

    static constexpr std::size_t families = 5;

    Index token = 0;
    Role role = Role::Unknown;
    std::uint8_t family = 0;
};

/// Preprocessed text as tokens, with balanced brackets. It points into the text.
struct Source {
    std::string_view text;
    Names names;
    std::vector<Token> tokens;  ///< Followed by some `Kind::End`, so that a short look ahead is always safe.
    Index token_count = 0;
    std::vector<Region> regions;
    std::vector<Pragma> pragmas;
    std::vector<Index> namespace_keywords;
    /// Offsets of the `#include` lines that the preprocessor's -dI reports. They are not code.
    std::vector<Index> includes;

    [[nodiscard]] Kind kind(Index at) const { return tokens[at].kind; }
    [[nodiscard]] NameId name(Index at) const { return tokens[at].value; }
    [[nodiscard]] std::string_view spelling(Index at) const { return names[name(at)].spelling; }
    /// The token after this one, or after the whole bracketed group that it opens.
    [[nodiscard]] Index after(Index at) const { return at + 1 + (opens(kind(at)) ? tokens[at].value : 0U); }
    [[nodiscard]] Index end_offset(Index at) const;
    [[nodiscard]] const Region& region_of(Index at) const;
};

inline constexpr std::string_view builtin_prefix = "__builtin_";

inline constexpr std::size_t max_text_size = std::size_t{1} << 30U;
inline constexpr std::size_t max_bracket_depth = 4096;

/// Nothing if the text is unbalanced, past a limit, or not a preprocessor's output.
std::optional<Source> read_source(std::string_view text, const IsToolkitFile& is_toolkit_file);

}  // namespace cukiln::slice
