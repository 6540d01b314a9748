#pragma once

#include <map>
#include <set>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace cukiln::nvrtc {

using NamedTexts = std::map<std::string, std::string, std::less<>>;

/// Everything that a compile is given.
struct Job {
    std::string name;  ///< For messages. Quoted #include lines look in its folder.
    std::string text;
    NamedTexts defines;
    NamedTexts headers;
    Words options;
    Words instances;                                          ///< Such as `sum<float>`.
    std::vector<std::pair<std::string, std::string>> linked;  ///< Names and bytes of device code to link with.
    std::string architecture;                                 ///< Such as `90` or `90a`.
};

/// Of a source and its headers together.
inline constexpr std::size_t largest_source = std::size_t{16} << 20U;

/// Less its byte-order mark. One that is too large or in UTF-16 is an error.
std::string checked_source(std::string_view name, std::string_view text);
std::string read_source(const std::string& path);

/// A definition that could become more than one line of source is an error.
void check_define(std::string_view name, std::string_view value);

/// What a job reads besides its own texts and the toolkit's headers.
struct Includes {
    NamedTexts files;             ///< By path.
    std::set<std::string> names;  ///< By which they were included.
    Digest digest;  ///< Of the job and those files. It does not depend on where they are, unless the code can.
    bool is_repeatable = true;  ///< False if the code reads the clock, or names a header through a macro.
};

Includes find_includes(const Job& job);

/// Whether `#include` would find this name among the user's headers.
bool is_users_header(const Job& job, std::string_view name, bool is_quoted);

}  // namespace cukiln::nvrtc
