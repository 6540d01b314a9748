#pragma once

#include <stdexcept>
#include <utility>

#include "support/format.hpp"

namespace cukiln {

/// The one error type. Its message is for the user: what failed, why, and what to do next.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(std::format_string<Args...> format, Args&&... args)
        : std::runtime_error(formatted(format, std::forward<Args>(args)...)) {}
};

}  // namespace cukiln
