#pragma once

#include "nvrtc/installation.hpp"
#include "support/process.hpp"

namespace cukiln::nvrtc {

/// Compiles a source ahead of time for each variant and architecture, as libcukiln would, and keeps the images.
struct Preparation {
    std::string toolkit;  ///< Its folder.
    std::string source;
    std::string folder;  ///< The application's.
    Words architectures;
    Words variants;  ///< Each is `NAME=VALUE` pairs with semicolons between.
    Words instances;
    Words headers;  ///< Files that the application gives from memory, under their file names.
    Words linked;
    Words options;

    /// For handing it to another program.
    [[nodiscard]] std::string serialize() const;
    static Preparation parse(std::string_view bytes);
};

/// Prints the compiler's messages. Nothing is kept unless every variant compiles.
void prepare(const Preparation& preparation);

}  // namespace cukiln::nvrtc
