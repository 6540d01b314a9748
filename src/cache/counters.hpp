#pragma once

#include <map>

#include "cache/store.hpp"

namespace cukiln::cache {

/// Running totals by name. A name has no tab or newline.
using Counters = std::map<std::string, std::int64_t>;

/// Best effort: counts are lost if the store cannot be written.
void add_counters(const Store& store, const Counters& counters);
Counters read_counters(const Store& store);
void clear_counters(const Store& store);

}  // namespace cukiln::cache
