#pragma once

#include "preprocess/headers.hpp"

namespace cukiln::preprocess {

/// What passes into and out of a header, apart from macros and what is known of files.
struct Carry {
    bool is_after_edge = false;
    bool is_in_system_text = false;
    int counter = 0;
};

/// The output of one header and all that it includes.
struct Passage {
    std::string_view text;
    Carry after;
};

/// Records what each of the source's own includes does, so that a run which comes to it in the same state can skip it.
class Recordings {
public:
    Recordings(const Memory& memory, Symbols& symbols, Headers& headers)
        : memory_(memory), symbols_(symbols), headers_(headers), state_(memory.compiler) {}

    /// For a header that has just been opened. Leaves macros and files as reading it would, or else starts to record.
    std::optional<Passage> replay(const Header& header, const Carry& before);
    [[nodiscard]] bool is_recording() const { return key_.has_value(); }
    /// At the end of the header that `replay` did not know.
    void keep(const Passage& passage);
    void drop() { key_.reset(); }

private:
    [[nodiscard]] std::string take_effects(std::span<const Event> events);
    void advance(std::string_view effects);
    bool repeat(std::string_view events);
    bool repeat_search(std::string_view& events);
    void apply(std::string_view effects);

    const Memory& memory_;
    Symbols& symbols_;
    Headers& headers_;
    Digest state_;               ///< Of all effects so far.
    std::optional<Digest> key_;  ///< While a header is being recorded.
    const Header* first_ = nullptr;
};

}  // namespace cukiln::preprocess
