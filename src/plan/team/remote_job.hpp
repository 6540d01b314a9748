#pragma once

#include "cache/fields.hpp"
#include "plan/command/step.hpp"

namespace cukiln::plan {

/// One step, with all that it reads, as it goes to a worker.
struct RemoteJob {
    std::string build_id;
    Step step;            ///< Its first word is a program's name with no folder.
    std::string tools;    ///< The content identities of the programs, and of libdevice.
    cache::Fields files;  ///< The contents of each of `step.temporary_files()`. Empty for an output.

    [[nodiscard]] std::string serialize() const;
    static std::optional<RemoteJob> parse(std::string_view bytes);
};

/// Stands for the work folder in the text that a worker sends back.
inline constexpr std::string_view remote_work_folder = "\1work\1";

inline bool writes_text(const Step& step, const std::string& file) {
    return step.tool == Tool::FrontEnd || (step.tool == Tool::DeviceCompiler && file != step.value("-olto"));
}

/// Whether a worker runs this step: a known program with known options, and no file outside the work folder. The
/// client asks first, and the worker asks again.
bool suits_worker(const Step& step);

/// What `cukiln-worker -c JOB -o RESULT` does. The result is "ok", the output, the errors, the CPU seconds and then
/// each of the job's files as the step left it; or else "failed" and the reason.
cache::Fields work_on(std::string_view job, const Environment& environment);

}  // namespace cukiln::plan
