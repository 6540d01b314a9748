#pragma once

#include "plan/preprocessing/preprocess.hpp"
#include "plan/reuse/clean_record.hpp"

namespace cukiln::plan {

/// One architecture of a sliced unit. The GPU code comes from the declarations that shape it, and so outlives host
/// edits. cicc is also the tool that warns about host code, so it checks the rest of the project's code apart.
class DeviceSide {
public:
    DeviceSide(UnitContext& context, const Pass& pass) : context_(context), pass_(pass) {}

    void slice(const std::string& module_id, exec::JobLog& log);
    void compile(exec::JobLog& log);
    void check(exec::JobLog& log);
    /// Settles the messages, and lets go of the source's text.
    void finish(exec::JobLog& log);

    /// Whether cicc said something that cudafe++ would say too, had it been shown the same function bodies.
    [[nodiscard]] bool front_end_may_repeat() const;

    Preprocessed source;
    std::string stubs;  ///< For the host compile.
    Output output;

private:
    [[nodiscard]] Step compile_step() const;
    /// A run whose files are thrown away.
    [[nodiscard]] Step check_step(std::string_view folder_name, bool syntax_only) const;
    /// Of what cicc's parser wrote: the device code, as instantiated, and the launch stubs.
    [[nodiscard]] std::string parsed_digest(const Step& step) const;
    /// An earlier result whose source differed in host functions alone, if the parser makes the same of today's.
    std::optional<StageEntry> fetch_after_host_edit(exec::JobLog& log);

    UnitContext& context_;
    const Pass& pass_;
    Digest key_;
    std::optional<Digest> key_without_host_;
    std::optional<CleanRecord> record_;
    std::optional<Step> check_;
    Output check_output_;
    bool output_is_old_ = false;
};

}  // namespace cukiln::plan
