#include "plan/team/places.hpp"

#include "plan/command/inputs.hpp"
#include "support/format.hpp"
#include "support/user_folders.hpp"

namespace cukiln::plan {
namespace {

/// The repository that the source is in, or else what its path and the working folder have in common.
fs::path checkout_of(const fs::path& source) {
    const fs::path folder = fs::absolute(source).lexically_normal().parent_path();
    for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
        if (stamp_of(above / ".git")) {
            return above;
        }
    }
    const fs::path working = fs::current_path();
    fs::path common;
    for (auto a = folder.begin(), b = working.begin(); a != folder.end() && b != working.end() && *a == *b; ++a, ++b) {
        common /= *a;
    }
    return common;
}

std::string mark_for(std::size_t place) { return formatted("\1{}\1", place); }

}  // namespace

Places::Places(const Plan& plan, const Invocation& invocation) {
    const std::array<fs::path, 4> folders{
        fs::current_path(), checkout_of(invocation.files.empty() ? "-" : invocation.files[0]),
        fs::path(value_of(plan.environment, "_HERE_")).parent_path(), user_folder(UserFolder::Data, plan.environment)};
    std::ranges::transform(folders, folders_.begin(), [](const fs::path& folder) {
        const std::string name = folder.has_relative_path() ? folder.generic_string() : "";
        return name.substr(0, name.find_last_not_of('/') + 1);
    });
}

std::string Places::spelled(std::size_t place, Spelling spelling) const {
    return spelling == Spelling::Make ? escaped_for_make(folders_.at(place)) : folders_.at(place);
}

std::string Places::portable(std::string_view text, Spelling spelling) const {
    std::array<std::size_t, 4> order{0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](std::size_t place) { return std::pair{-std::ssize(folders_.at(place)), place}; });
    std::string result(text);
    for (const std::size_t place : order) {
        const std::string folder = spelled(place, spelling);
        for (std::size_t at = 0; !folder.empty() && (at = result.find(folder, at)) != std::string::npos; ++at) {
            if (const char next = result[at + folder.size()]; next == '/' || next == '\0' || next == '"') {
                result.replace(at, folder.size(), mark_for(place));
            }
        }
    }
    return result;
}

std::string Places::local(std::string_view text, Spelling spelling) const {
    std::string result(text);
    for (std::size_t place = 0; place < folders_.size(); ++place) {
        result = replace_all(result, mark_for(place), spelled(place, spelling));
    }
    return result;
}

Places::Set Places::named_in(std::string_view code) const {
    if (code.contains("__builtin_FILE") || code.contains("__builtin_source_location")) {
        return all;
    }
    Set places = 0;
    for (std::size_t place = 0; place < folders_.size(); ++place) {
        // A string may spell the other characters with escapes.
        const std::string& folder = folders_.at(place);
        const std::string_view start(folder.begin(), std::ranges::find_if(folder, [](char c) {
                                         return !is_ascii(c) || c < ' ' || c == '"' || c == '\\';
                                     }));
        for (std::size_t at = 0; !start.empty() && (at = code.find(start, at)) != std::string_view::npos; ++at) {
            if (!code.substr(code.rfind('\n', at) + 1).starts_with('#')) {
                places |= 1U << place;
                break;
            }
        }
    }
    return places;
}

Words Places::folders(Set places) const {
    Words chosen;
    for (std::size_t place = 0; place < folders_.size(); ++place) {
        chosen.push_back((places >> place & 1U) != 0 ? folders_.at(place) : "");
    }
    return chosen;
}

}  // namespace cukiln::plan
