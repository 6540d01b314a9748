#pragma once

#include <deque>
#include <string>
#include <vector>

#include "cukiln/cukiln.h"

namespace cukiln::runtime {

/// A compiler's log, and its messages one by one.
class Diagnostics {
public:
    /// `name` is the file for messages that name none.
    Diagnostics(std::string log, const std::string& name);
    Diagnostics(const Diagnostics&) = delete;
    Diagnostics& operator=(const Diagnostics&) = delete;

    [[nodiscard]] const std::string& log() const { return log_; }
    [[nodiscard]] const std::vector<cukiln_diagnostic>& list() const { return list_; }
    /// As `file:line: message`.
    [[nodiscard]] std::string first_error() const;

private:
    std::string log_;
    std::deque<std::string> texts_;
    std::vector<cukiln_diagnostic> list_;
};

}  // namespace cukiln::runtime
