#pragma once

#include "nvrtc/job.hpp"

namespace cukiln::nvrtc {

/// A job's text, cut after the #include lines of the toolkit's headers that it starts with. The job's defines go in at
/// the cut, so that variants share the parsed headers, and a name such as N or T cannot break a library.
struct Layout {
    std::string head;
    std::string rest;
    Words options;  ///< For the defines that configure those headers, such as NDEBUG.
    bool has_includes = false;
};

Layout lay_out(const Job& job);

}  // namespace cukiln::nvrtc
