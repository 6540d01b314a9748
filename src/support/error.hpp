#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace cukiln {

/// The one error type. Its message is for the user: what failed, why, and what to do next.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cukiln
