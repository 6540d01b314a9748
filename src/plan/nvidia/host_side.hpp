#pragma once

#include "plan/preprocessing/preprocess.hpp"
#include "plan/reuse/clean_record.hpp"
#include "toolchain/host_compiler.hpp"

namespace cukiln::plan {

/// The toolkit headers that the launch stubs include.
Words generated_code_headers(const toolchain::HostCompiler& compiler);

/// The host half of a sliced unit. The object comes from the code that the program uses, and is compiled
/// around an empty fatbin, so that it outlives kernel edits. The rest of the project's code is checked apart.
class HostSide {
public:
    HostSide(UnitContext& context, const HostSteps& steps, Preprocessed& source);

    /// `passes_differ` says whether the device passes saw other project code; if not, they have checked its device
    /// bodies.
    void slice(const std::string& module_id, bool passes_differ, exec::JobLog& log);
    void translate(exec::JobLog& log);
    void check(exec::JobLog& log);
    void compile(const std::string& stub, exec::JobLog& log);
    /// Settles the messages, given whether cudafe++ may have any on the bodies that it was not shown.
    void finish(const std::string& stub, bool may_repeat_device_warnings, exec::JobLog& log);

    /// Whether the object gets its fatbin afterwards. If not, `compile` needs the embedded one and writes the output
    /// itself.
    [[nodiscard]] bool attaches_fatbin() const { return context_.build.host_options.mode < HostMode::SideEffects; }
    /// fatbinary's step, writing to where this side looks.
    [[nodiscard]] Step packer_step() const;
    /// Nothing if the fatbin could not be attached.
    [[nodiscard]] std::optional<std::string> object() const;

    Output front_end_output;
    Output compiler_output;

private:
    /// A slice on its way through cudafe++ and the host compiler, in a subfolder of its own.
    struct Track {
        std::string_view subfolder;
        bool uses_host_math = true;
        bool translated = false;
        Output front_end_output = {};
    };

    void write(Track& track, const slice::Slice& slice, exec::JobLog& log);
    bool run_front_end(Track& track, exec::JobLog& log);
    std::optional<ProcessResult> run_compiler(const Track& track, const std::string& stub, bool syntax_only,
                                              exec::JobLog& log);
    [[nodiscard]] Step front_end_step(const Track& track) const;
    [[nodiscard]] Digest tools_key() const;
    [[nodiscard]] Digest object_key(const Digest& code, const std::string& stub) const;
    std::optional<StageEntry> fetch_object(const std::string& stub, exec::JobLog& log);
    void store_object(const std::string& stub, const StageEntry& entry) const;
    [[nodiscard]] std::string messages_key(const std::string& stub, const Output& messages) const;

    UnitContext& context_;
    const HostSteps& steps_;
    Preprocessed& source_;
    Track program_{"host"};
    Track check_{"check"};
    std::optional<CleanRecord> record_;
    Digest slice_key_;
    std::optional<Key> key_of_generated_;  ///< Complete once the program is translated.
    Digest positions_;
    bool is_whole_ = false;  ///< The program's slice has all of the project's code.
    bool is_cacheable_ = false;
    bool checks_front_end_ = false;
    bool checks_compiler_ = false;
    Output compiler_check_output_;
    double front_end_seconds_ = 0;
    std::string object_;
};

}  // namespace cukiln::plan
