#pragma once

#include <nlohmann/json.hpp>

#include "inspect/binary.hpp"

namespace cukiln::inspect {

using Json = nlohmann::ordered_json;

/// Reading kernels means unpacking them. Past this much machine code in a file, that is done only if it is asked for.
inline constexpr std::size_t most_code_by_default = 200'000'000;

struct Wanted {
    Words architectures;  ///< Whose kernels to list. Empty for all.
    bool all_kernels = false;
};

/// What `cukiln inspect --json` prints for one file.
Json summary_of(const std::string& name, std::string_view bytes, const Wanted& wanted);

/// The same for a person. Long lists of names are cut short.
std::string text_of(const Json& summary);

/// Bytes that are not UTF-8 are replaced.
std::string printed(const Json& json);

}  // namespace cukiln::inspect
