#pragma once

#include <mutex>

#include "support/process.hpp"

namespace cukiln {

/// One line of a terminal that is rewritten as work goes on. Elsewhere it shows nothing. Any thread may use it.
class Progress {
public:
    Progress() = default;
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { show(""); }

    void show(std::string_view line);
    /// Prints above the line.
    void say(const Output& output);

private:
    std::mutex mutex_;
    std::size_t columns_ = terminal_columns();
    std::string line_;
};

}  // namespace cukiln
