#include "plan/build_log.hpp"

#include <nlohmann/json.hpp>

#include "slice/markers.hpp"
#include "support/error.hpp"
#include "templates.hpp"

namespace cukiln::plan {
namespace {

using nlohmann::json;

constexpr int log_version = 1;

double seconds(std::chrono::system_clock::duration time) { return std::chrono::duration<double>(time).count(); }

std::string compact(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

exec::Sizes header_sizes(std::string_view preprocessed) {
    struct Open {
        std::string file;
        std::size_t start;
        bool is_system;
    };
    exec::Sizes sizes;
    std::vector<Open> open{{"", 0, false}};
    for (std::size_t at = 0; (at = preprocessed.find("\n# ", at)) != std::string_view::npos;) {
        ++at;
        const std::optional<slice::Marker> marker =
            slice::parse_marker(preprocessed.substr(at, preprocessed.find('\n', at) - at));
        if (marker && marker->enters) {
            const std::string file = marker->file();
            open.push_back({file, at,
                            marker->system || open.back().is_system || file.contains("/targets/") ||
                                file.contains("/include/cccl/") || file.ends_with("/cuda_runtime.h")});
        } else if (marker && marker->returns && open.size() > 1) {
            const Open left = std::move(open.back());
            open.pop_back();
            if (!open.back().is_system) {
                sizes[fs::path(left.file).lexically_normal().string()] += at - left.start;
            }
        }
    }
    return sizes;
}

exec::Sizes kernel_sizes(std::string_view ptx) {
    constexpr std::string_view directive = ".entry ";
    exec::Sizes sizes;
    for (std::size_t at = 0; (at = ptx.find(directive, at)) != std::string_view::npos;) {
        at += directive.size();
        const std::size_t end = std::min({ptx.find("\n}", at), ptx.size()});
        sizes[demangled(std::string(ptx.substr(at, ptx.find_first_of("(\n", at) - at)))] = end - at;
    }
    return sizes;
}

void LoggedCommand::add(const exec::Graph& graph, const exec::GraphRun& run) {
    double length = 0;
    for (exec::JobId id = 0; id < run.logs.size(); ++id) {
        if (const exec::JobLog& log = run.logs[id]; log.ran) {
            jobs.emplace_back(graph.jobs[id].name, log);
            length = std::max(length, log.start_seconds + log.wall_seconds);
        }
    }
    graph_start_seconds = seconds(std::chrono::system_clock::now() - start) - length;
}

void LoggedCommand::append_to_log(const Invocation& invocation, const Tally& tally, int exit_code) const {
    json line{{"version", log_version},
              {"name", join(invocation.files, " ")},
              {"start", seconds(start.time_since_epoch())},
              {"seconds", seconds(std::chrono::system_clock::now() - start)},
              {"failed", exit_code != 0},
              {"cache", tally.explanations()},
              {"jobs", json::array()}};
    for (const auto& [name, log] : jobs) {
        line["jobs"].push_back({{"name", name.substr(name.contains(": ") ? name.rfind(": ") + 2 : 0)},
                                {"start", graph_start_seconds + log.start_seconds},
                                {"seconds", log.wall_seconds},
                                {"cpu", log.cpu_seconds},
                                {"headers", log.headers},
                                {"kernels", log.kernels}});
    }
    append_to_file(invocation.log_file, compact(line) + "\n");
}

std::string report_page(const std::string& log_name, std::string_view log) {
    json commands = json::array();
    for (const std::string_view line : split(log, "\r\n")) {
        const json& command = commands.emplace_back(json::parse(line, nullptr, false));
        if (!command.is_object() || !command.contains("jobs") || command.value("version", json()) != log_version) {
            throw Error(
                "line {} of {} was not written by this cukiln's --cukiln-log. Delete the file, and build again.",
                commands.size(), log_name);
        }
    }
    if (commands.empty()) {
        throw Error("{} is empty. Build with CUKILN_FLAGS=--cukiln-log=FILE first.", log_name);
    }
    return fill(templates::report_page, {{"COMMANDS", replace_all(compact(commands), "<", "\\u003c")}});
}

}  // namespace cukiln::plan
