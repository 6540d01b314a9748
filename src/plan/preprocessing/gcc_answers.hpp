// What cukiln's preprocessor has to ask GCC. The cache keeps the answers.

#pragma once

#include "plan/build.hpp"

namespace cukiln::plan {

/// Starts a key with all that decides what GCC makes of a text under this command.
Key key_for_gcc(std::string_view purpose, const Build& build, const Words& command);

/// For `preprocess::Setup::probe`. `scratch` names a file in the work folder. Throws if GCC has anything to say.
std::string predefined_macros(const Build& build, Words command, const std::string& scratch, exec::JobLog& log);

/// To `__has_builtin` and its kin.
class GccAnswers {
public:
    GccAnswers(const Build& build, Words command, std::string scratch, exec::JobLog& log);

    /// `file` is the text that asks. Its other questions are put to GCC in the same run.
    std::string to(const std::string& question, std::string_view file);

private:
    void load();
    bool ask(const Words& questions);

    const Build& build_;
    Digest key_;
    Step step_;
    exec::JobLog& log_;
    std::map<std::string, std::string> answers_;
};

}  // namespace cukiln::plan
