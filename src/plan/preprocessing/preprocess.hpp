#pragma once

#include "plan/command/inputs.hpp"
#include "plan/unit_context.hpp"
#include "slice/slicer.hpp"

namespace cukiln::plan {

/// One preprocessed file.
struct Preprocessed {
    std::string text;
    std::unique_ptr<slice::Slicer> slicer;
    Inputs inputs;
    Output output;
    Digest project_digest;  ///< Of the tokens in the project's own files.
    std::vector<slice::OuterName> device_variables;
    std::string hidden_input;  ///< Why the output depends on more than `inputs`, if it does.
    bool includes_files = false;
    Places::Set places = 0;  ///< Those that the program's slice names, in a team.

    /// The slice that a side's output comes from. It depends on the source alone, never on what the cache knows.
    /// `whole_project` takes in the project's unused code too, and `all_bodies` then the bodies that this side never
    /// runs. `checks_all_bodies` says whether those would otherwise need a check.
    [[nodiscard]] slice::Slice program(bool whole_project, bool all_bodies, bool checks_all_bodies = true) const;
    /// The program and all of the project's code.
    [[nodiscard]] slice::Slice whole(bool all_bodies = true) const;
    /// Looks for assembly that reads files, in the text that the host compiler will see.
    void note_included_files(std::string_view sliced);
    void note_places(const Build& build, std::string_view sliced) {
        places = build.team == nullptr ? 0 : build.team->places.named_in(sliced);
    }
    void release();
    /// Writes a slice where a step will read it, notes the share that it kept, and returns its text.
    std::string write(const slice::Slice& slice, bool hide, const std::string& path, exec::JobLog& log) const;
};

/// Runs the pass's preprocessor and parses its output. False if the unit has given up.
bool preprocess(UnitContext& context, const Pass& pass, Preprocessed& result, exec::JobLog& log);

}  // namespace cukiln::plan
