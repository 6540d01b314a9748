#pragma once

#include <string>

namespace cukiln::cli {

void show_cache();
void clear_cache();
/// An empty `size` stands for the cache's limit.
void trim_cache(const std::string& size);

}  // namespace cukiln::cli
