#pragma once

#include "plan/back_end/ptx_pieces.hpp"
#include "plan/unit_context.hpp"

namespace cukiln::plan {

/// ptxas and fatbinary, whose results depend on their input files alone. They run once for each piece of a split file.
class BackEnd {
public:
    explicit BackEnd(UnitContext& context) : context_(context) {}

    /// Whether the options allow it. Relocatable and debug code stays whole, as does code with options for ptxas to
    /// report on.
    [[nodiscard]] bool may_split() const;
    /// After every cicc: splits the PTX if that pays, and changes the launch stubs to match.
    void split(std::string& stubs, exec::JobLog& log);

    /// A split file's fatbins are joined end to end in the step's output.
    Output run(const Step& step, exec::JobLog& log);

private:
    Output run_piece(const Step& step, exec::JobLog& log);

    UnitContext& context_;
    std::size_t piece_count_ = 0;
};

/// A fatbin as an object file holds it.
std::string in_whole_words(std::string fatbin);

}  // namespace cukiln::plan
