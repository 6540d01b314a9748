// A message's first line is one of:
//   kernel.cu(3): error: identifier "x" is undefined
//   kernel.cu(3): warning #177-D: variable "y" was declared but never referenced
//   ptxas error   : Entry function 'k' uses too much shared data

#include "diagnostics.hpp"

#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace cukiln::runtime {

Diagnostics::Diagnostics(std::string log, const std::string& name) : log_(std::move(log)) {
    for (const std::string_view line : split(log_, "\r\n")) {
        const std::size_t place_end = line.find("): ");
        const std::size_t open = line.rfind('(', place_end);
        const bool has_place =
            place_end != std::string_view::npos && open != std::string_view::npos && is_digit(line[open + 1]);
        const std::string_view rest = has_place ? line.substr(place_end + 3) : line;
        const std::string lower = lower_case(rest);
        const std::size_t kind = std::min({lower.find("error"), lower.find("fatal"), lower.find("warning")});
        const std::size_t colon = lower.find(':', kind);
        if (line.starts_with(' ') || line.starts_with("Remark") || colon == std::string::npos ||
            (has_place && lower.starts_with("note"))) {
            continue;
        }
        list_.push_back({texts_.emplace_back(has_place ? line.substr(0, open) : name).c_str(),
                         has_place ? leading_number(line.substr(open + 1)) : 0, lower[kind] == 'w' ? 0 : 1,
                         texts_.emplace_back(trim(from(rest, colon + 1))).c_str()});
    }
}

std::string Diagnostics::first_error() const {
    const auto error = std::ranges::find(list_, 1, &cukiln_diagnostic::is_error);
    return error == list_.end() ? log_
                                : formatted("{}{}: {}", error->file,
                                            error->line == 0 ? "" : formatted(":{}", error->line), error->message);
}

}  // namespace cukiln::runtime
