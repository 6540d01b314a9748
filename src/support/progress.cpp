#include "support/progress.hpp"

namespace cukiln {
namespace {

constexpr const char* erase_line = "\r\033[K";

}  // namespace

void Progress::show(std::string_view line) {
    const std::lock_guard lock(mutex_);
    if (columns_ > 0 && line != line_) {
        line_ = line.substr(0, columns_ - 1);
        print({"", erase_line + line_});
    }
}

void Progress::say(const Output& output) {
    const std::lock_guard lock(mutex_);
    if (output.empty()) {
        return;
    }
    print({"", line_.empty() ? "" : erase_line});
    print(output);
    print({"", line_});
}

}  // namespace cukiln
