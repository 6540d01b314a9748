#pragma once

#include <mutex>

#include "nvrtc/installation.hpp"
#include "nvrtc/job.hpp"
#include "support/library.hpp"

namespace cukiln::nvrtc {

struct Compiled {
    bool succeeded = false;
    std::string log;
    std::string cubin;  ///< Empty if only PTX was asked for.
    std::string ptx;    ///< Empty after link-time optimisation.
    Words instance_symbols;
};

/// NVRTC, loaded. Any thread may use it.
class Compiler {
public:
    /// Parsed headers are kept below `temporary_root`.
    Compiler(Installation installation, const fs::path& temporary_root);

    /// Compiles and links. `includes` are the job's.
    Compiled compile(const Job& job, const Includes& includes, bool only_ptx = false);
    /// The architecture itself, unless it is a GPU from after this NVRTC. Then it is the newest that NVRTC knows.
    [[nodiscard]] std::string nearest_architecture(const std::string& architecture) const;
    /// For the end of a process that never destroys this.
    void remove_files();

private:
    /// NVRTC's precompiled header for one run of leading #include lines. It is valid in this process alone.
    struct ParsedHeaders {
        std::once_flag once;
        std::optional<TemporaryFolder> folder;
        std::string file;
    };

    Compiled run(const Job& job, const Includes& includes, const std::string& text, const Words& options) const;
    Compiled run_with_parsed_headers(const Job& job, const Includes& includes, const Words& options);
    void link(const Job& job, Compiled& compiled) const;

    Installation installation_;
    fs::path temporary_root_;
    Library builtins_;  ///< NVRTC asks for it by name alone, which finds it once it is loaded.
    Library library_;
    std::mutex mutex_;
    std::map<Digest, ParsedHeaders> parsed_;
};

}  // namespace cukiln::nvrtc
