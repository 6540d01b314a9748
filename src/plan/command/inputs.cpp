#include "plan/command/inputs.hpp"

#include <unordered_set>

#include "slice/markers.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "support/os.hpp"

namespace cukiln::plan {
namespace {

std::optional<Include> parse_include(std::string_view line, const std::string& includer) {
    const std::size_t open = line.find_first_of("\"<");
    const std::size_t close =
        open == std::string_view::npos ? open : line.find(line[open] == '<' ? '>' : '"', open + 1);
    if (close == std::string_view::npos) {
        return std::nullopt;
    }
    Include include{std::string(line.substr(open + 1, close - open - 1)), std::nullopt,
                    line.starts_with("#include_next")};
    if (line[open] == '"') {
        include.beside = includer.substr(0, includer.rfind('/') + 1);
    }
    return include;
}

}  // namespace

void Inputs::add(const Inputs& more) {
    std::unordered_set<std::string> known;
    for (const InputFile& file : files) {
        known.insert(file.path);
    }
    std::ranges::copy_if(more.files, std::back_inserter(files),
                         [&](const InputFile& file) { return known.insert(file.path).second; });
    includes.insert_range(more.includes);
}

Inputs find_inputs(std::string_view preprocessed) {
    Inputs found;
    std::vector<InputFile> stack;
    for (std::size_t at = 0; (at = preprocessed.find('#', at)) != std::string_view::npos; ++at) {
        if (at > 0 && preprocessed[at - 1] != '\n') {
            continue;
        }
        const std::string_view line = preprocessed.substr(at, preprocessed.find('\n', at) - at);
        if (const std::optional<slice::Marker> marker = slice::parse_marker(line)) {
            if (marker->enters || stack.empty()) {
                // Like nvcc, count what a system header includes as a system header.
                stack.push_back({marker->file(), marker->system || (!stack.empty() && stack.back().is_system)});
                if (!marker->quoted_file.starts_with("\"<")) {
                    found.files.push_back(stack.back());
                }
            } else if (marker->returns && stack.size() > 1) {
                stack.pop_back();
            }
        } else if (line.starts_with("#include") && !stack.empty()) {
            if (std::optional<Include> include = parse_include(line, stack.back().path)) {
                found.includes.insert(std::move(*include));
            }
        }
        at += line.size() - 1;
    }
    Inputs inputs;
    inputs.add(found);
    return inputs;
}

std::string escaped_for_make(std::string_view path) {
    return replace_all(replace_all(replace_all(path, " ", "\\ "), "#", "\\#"), "$", "$$");
}

std::string dependency_rule(const Inputs& inputs, const Invocation& invocation) {
    std::string target = invocation.output;
    if (target.empty() && !inputs.files.empty()) {
        target = fs::path(inputs.files[0].path).stem().string() + (os::is_windows ? ".obj" : ".o");
    }
    target = invocation.dependency_target.empty() ? escaped_for_make(target) : invocation.dependency_target;
    const bool in_folder = !invocation.output_folder.empty();
    std::string rule = formatted("{}{} :", in_folder ? escaped_for_make(invocation.output_folder) + "/" : "", target);
    std::string phony_rules;
    for (const InputFile& file : inputs.files) {
        const bool is_main = &file == inputs.files.data();
        if (!file.is_system || invocation.dependencies == DependencyMode::All) {
            rule += (is_main ? " " : " \\\n    ") + escaped_for_make(file.path);
            phony_rules +=
                invocation.phony_targets && !is_main ? formatted("\n{}:\n", escaped_for_make(file.path)) : "";
        }
    }
    return rule + "\n" + phony_rules;
}

}  // namespace cukiln::plan
