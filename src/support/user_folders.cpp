#include "support/user_folders.hpp"

#include "support/os.hpp"

namespace cukiln {

fs::path user_folder(UserFolder kind, const Environment& environment) {
    const bool is_cache = kind == UserFolder::Cache;
    const char* const below_home =
        os::is_windows ? (is_cache ? "cukiln\\cache" : "cukiln") : (is_cache ? ".cache/cukiln" : ".local/share/cukiln");
    for (const auto& [variable, below] : {std::pair{is_cache ? "CUKILN_CACHE_DIR" : "CUKILN_HOME", ""},
                                          {is_cache ? "XDG_CACHE_HOME" : "XDG_DATA_HOME", "cukiln"},
                                          {os::home_variable, below_home}}) {
        if (const fs::path base = value_of(environment, variable); !base.empty()) {
            return base / below;
        }
    }
    return {};
}

}  // namespace cukiln
