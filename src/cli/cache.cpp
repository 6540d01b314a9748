#include "cli/cache.hpp"

#include "cache/counters.hpp"
#include "support/error.hpp"
#include "support/os.hpp"

namespace cukiln::cli {
namespace {

cache::Store open_store() {
    std::optional<cache::Store> store = cache::Store::open(current_environment());
    if (!store) {
        throw Error("there is no cache folder, because {} is not set. Name one in CUKILN_CACHE_DIR.",
                    os::home_variable);
    }
    return std::move(*store);
}

std::string size_text(std::int64_t bytes) {
    const double mebibytes = static_cast<double>(bytes) / (1 << 20);
    return mebibytes >= 1024 ? formatted("{:.1f} GiB", mebibytes / 1024) : formatted("{:.1f} MiB", mebibytes);
}

std::string size_line(const cache::Store& store) {
    const cache::Usage usage = store.usage();
    return formatted("size:    {} of {}, in {} entries\n", size_text(usage.bytes), size_text(store.size_limit()),
                     usage.entries);
}

struct StageCounts {
    std::int64_t hits = 0;
    std::int64_t misses = 0;
    std::string reasons;
};

}  // namespace

void show_cache() {
    const cache::Store store = open_store();
    cache::Counters counters = cache::read_counters(store);
    std::map<std::string_view, StageCounts> stages;
    std::string bypasses;
    for (const auto& [name, amount] : counters) {
        const std::vector<std::string_view> parts = split(name, "/");
        if (parts.size() == 2 && parts[0] == "hit") {
            stages[parts[1]].hits += amount;
        } else if (parts.size() == 3 && parts[0] == "miss") {
            stages[parts[1]].misses += amount;
            stages[parts[1]].reasons += formatted("{:>32}  {}\n", amount, parts[2]);
        } else if (parts.size() == 2 && parts[0] == "bypass") {
            bypasses += formatted("{:>8}  {}\n", amount, parts[1]);
        }
    }
    std::string text = formatted("folder:  {}\n{}saved:   {:.1f} s of compiler time\nretried: {} files, unsliced\n",
                                 store.folder().string(), size_line(store),
                                 static_cast<double>(counters["saved ms"]) / 1e3, counters["unsliced retries"]);
    text += stages.empty() ? "" : formatted("\n{:<16}{:>8}{:>8}\n", "stage", "hits", "misses");
    for (const auto& [stage, counts] : stages) {
        text += formatted("{:<16}{:>8}{:>8}\n{}", stage, counts.hits, counts.misses, counts.reasons);
    }
    print({bypasses.empty() ? text : text + "\nleft to nvcc\n" + bypasses, ""});
}

void clear_cache() {
    const cache::Store store = open_store();
    store.trim(0);
    cache::clear_counters(store);
    if (store.usage().entries > 0) {
        throw Error(
            "some entries in {} could not be removed, or a build is adding new ones. Check that you may write there.",
            store.folder().string());
    }
}

void trim_cache(const std::string& size) {
    const cache::Store store = open_store();
    store.trim(size.empty() ? store.size_limit() : cache::parse_size(size));
    print({size_line(store), ""});
}

}  // namespace cukiln::cli
