// The file `counters` has lines of "<amount>\t<name>". Each build appends its own, and readers add them up.

#include "cache/counters.hpp"

#include <charconv>

#include "support/error.hpp"

namespace cukiln::cache {
namespace {

constexpr std::int64_t size_before_folding = 1 << 20;

fs::path path_in(const Store& store) { return store.folder() / "counters"; }

std::string lines_of(const Counters& counters) {
    std::string lines;
    for (const auto& [name, amount] : counters) {
        lines += formatted("{}\t{}\n", amount, name);
    }
    return lines;
}

}  // namespace

void add_counters(const Store& store, const Counters& counters) {
    try {
        create_private_folders(store.folder());
        if (append_to_file(path_in(store), lines_of(counters)) > size_before_folding) {
            replace_file(path_in(store), lines_of(read_counters(store)), Access::Private);
        }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): statistics never fail a build.
    }
}

Counters read_counters(const Store& store) {
    const std::string text = try_read_file(path_in(store)).value_or("");
    Counters counters;
    for (const std::string_view line : split(text, "\n")) {
        std::int64_t total = 0;
        const std::size_t tab = line.find('\t');
        if (tab != std::string_view::npos &&
            std::from_chars(line.data(), line.data() + tab, total).ptr == line.data() + tab) {
            counters[std::string(line.substr(tab + 1))] += total;
        }
    }
    return counters;
}

void clear_counters(const Store& store) {
    std::error_code ignored;
    fs::remove(path_in(store), ignored);
}

}  // namespace cukiln::cache
