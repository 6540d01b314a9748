#pragma once

#include "cukiln/cukiln.h"
#include "support/error.hpp"

namespace cukiln::runtime {

/// An error with the status that the C API gives for it. Any other becomes CUKILN_FAILED.
class StatusError : public Error {
public:
    StatusError(cukiln_status code, std::string_view message) : Error("{}", message), status(code) {}
    cukiln_status status;
};

/// For the driver's results.
inline void require(cukiln_status status) {
    if (status != CUKILN_OK) {
        throw StatusError(status, cukiln_gpu_message(status));
    }
}

}  // namespace cukiln::runtime
