#include "plan/tool_memory.hpp"

#include "support/format.hpp"

namespace cukiln::plan {
namespace {

/// The heap grows 32 MiB at a time, in huge pages, which spares most page faults.
constexpr std::string_view for_glibc =
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432:glibc.malloc.mmap_threshold=33554432";

/// cicc has jemalloc built in, which otherwise gives pages back by the clock and counts its arenas by the cores.
constexpr std::string_view for_jemalloc = "dirty_decay_ms:-1,narenas:8";

}  // namespace

ProcessResult run_tool(Tool tool, const Words& words, Environment environment, const Canceller* canceller) {
    std::string& tunables = environment["GLIBC_TUNABLES"];
    tunables = formatted("{}{}{}", for_glibc, tunables.empty() ? "" : ":", tunables);  // The user's come last, and win.
    if (tool == Tool::DeviceCompiler) {
        // Its optimiser orders some things by address, so its output changes with the layout of its heap.
        environment["MALLOC_CONF"] = for_jemalloc;
        fix_child_addresses();
    }
    return run_process(words, environment, canceller);
}

}  // namespace cukiln::plan
