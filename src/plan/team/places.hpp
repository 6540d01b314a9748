#pragma once

#include <array>

#include "plan/command/dryrun.hpp"

namespace cukiln::plan {

/// The folders that differ between two people who build the same thing: the working folder, the checkout around the
/// source, the toolkit and cukiln's home. A shared entry holds marks in their place.
class Places {
public:
    Places(const Plan& plan, const Invocation& invocation);

    enum class Spelling : std::uint8_t { Plain, Make };
    [[nodiscard]] std::string portable(std::string_view text, Spelling spelling = Spelling::Plain) const;
    [[nodiscard]] std::string local(std::string_view text, Spelling spelling = Spelling::Plain) const;

    /// A bit for each place that code names, as through __FILE__. Line markers do not count.
    using Set = unsigned;
    static constexpr Set all = 0xf;
    static constexpr Set of_project = 0x3;
    [[nodiscard]] Set named_in(std::string_view code) const;
    /// Where those are here.
    [[nodiscard]] Words folders(Set places) const;

private:
    [[nodiscard]] std::string spelled(std::size_t place, Spelling spelling) const;

    std::array<std::string, 4> folders_;
};

}  // namespace cukiln::plan
