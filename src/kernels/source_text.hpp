#pragma once

#include "kernels/description.hpp"
#include "support/text.hpp"

namespace cukiln::kernels {

/// Looks in the sources for what the compiler's description leaves out. A file that cannot be read has nothing.
class SourceText {
public:
    /// The comment that ends just above a declaration, or else follows it on its line, as a C comment and a newline.
    std::string comment_at(const Place& place, std::string_view indent = "");
    /// Where a name is first mentioned, from `start` on.
    Place find(std::string_view name, Place start);
    /// The words that come before a name in its declaration. A parameter's starts after a comma.
    Words words_before(const Entry& entry);

private:
    const Words& lines_of(const std::string& file);

    std::map<std::string, Words> files_;
};

/// The runs of letters, digits and underscores.
Words words_in(std::string_view text);

}  // namespace cukiln::kernels
