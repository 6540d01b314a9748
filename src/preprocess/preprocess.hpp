// A preprocessor that gives the bytes of `gcc -E`, several times sooner. It covers ordinary C++ and no more: where
// GCC might print a message, or the text has anything unusual, it gives up, and GCC does the job.

#pragma once

#include <functional>

#include "cache/store.hpp"
#include "preprocess/token.hpp"
#include "support/text.hpp"

namespace cukiln::preprocess {

struct Folder {
    std::string path;
    Owner owner = Owner::User;
};

/// Where the work of reading headers is kept for later runs.
struct Memory {
    const cache::Store* store = nullptr;
    Digest compiler = {};       ///< Of all that decides the probe, the answers and the warnings.
    std::int64_t start_ns = 0;  ///< The file clock from before the run.
};

/// All that comes from GCC and its options.
struct Setup {
    int gcc_version = 0;
    std::string source;
    std::string probe;  ///< What `gcc -E -dD` makes of `probe_source()`, with the same options but no -include.
    std::vector<Folder> folders;
    Words forced_includes;
    bool reports_includes = false;  ///< -dI
    bool warns_of_comments = false;
    bool warns_of_undefined = false;
    /// The value of a question such as `__has_builtin(x)`. More are likely to follow from the file with this text.
    std::function<std::string(const std::string& question, std::string_view file)> ask;
    std::function<bool()> is_cancelled = [] { return false; };
    Memory memory = {};
};

struct Result {
    std::string text;
    std::size_t replayed_size = 0;  ///< How much of it is from the memory.
};

std::string probe_source();

/// Whether a warning, named as after -W, is one that this preprocessor could overlook.
bool may_overlook(std::string_view warning);

/// Throws an `Error` that names the cause, if the job is one for GCC.
Result run(const Setup& setup);

}  // namespace cukiln::preprocess
