#include "plan/command/escape.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::plan {
namespace {

constexpr std::string_view escape_mark = "_cukiln_char_";

std::string spelling_of(char c) { return formatted("{}{:02x}_", escape_mark, static_cast<unsigned>(c)); }

}  // namespace

std::string escape_path(std::string_view path, std::string_view troublesome) {
    std::string escaped;
    for (const char c : path) {
        escaped += troublesome.find(c) == std::string_view::npos ? std::string(1, c) : spelling_of(c);
    }
    return escaped;
}

std::string unescape_path(std::string_view text) {
    std::string plain(text);
    for (const char c : text.contains(escape_mark) ? std::string_view("$\"`\\,") : "") {
        plain = replace_all(plain, spelling_of(c), std::string(1, c));
    }
    return plain;
}

}  // namespace cukiln::plan
