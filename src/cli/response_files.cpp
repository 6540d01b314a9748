#include "cli/commands.hpp"
#include "support/command_line.hpp"
#include "support/error.hpp"

namespace cukiln::cli {
namespace {

/// MSBuild and PowerShell write UTF-16.
std::string as_utf8(std::string_view bytes) {
    if (!bytes.starts_with("\xFF\xFE")) {
        return std::string(without_bom(bytes));
    }
    std::u16string text(bytes.size() / 2 - 1, u'\0');
    bytes.copy(reinterpret_cast<char*>(text.data()), 2 * text.size(), 2);
    return fs::path(text).string();
}

}  // namespace

Words with_response_files(Words words) {
    constexpr int most_files = 256;
    int files = 0;
    for (std::size_t at = 0; at < words.size() && words[at] != "--";) {
        if (!words[at].starts_with('@') || (at > 0 && plan::passes_on(words[at - 1]))) {
            ++at;
            continue;
        }
        if (++files > most_files) {
            throw Error("the response file {} names itself, or there are over {}. Merge them.", words[at].substr(1),
                        most_files);
        }
        const Words inside = split_windows_line(as_utf8(read_file(words[at].substr(1))));
        words.insert(words.erase(words.begin() + static_cast<std::ptrdiff_t>(at)), inside.begin(), inside.end());
    }
    return words;
}

}  // namespace cukiln::cli
