#include "plan/command/step.hpp"

#include "support/files.hpp"

namespace cukiln::plan {
namespace {

bool is_joined(std::string_view word, std::string_view option) {
    return word.size() > option.size() && word.starts_with(option) && word[option.size()] == '=';
}

/// Temporary names have their quotes and commas escaped, so either ends one.
std::string_view temporary_in(std::string_view word) {
    const std::string_view rest = word.substr(std::min(word.find(work_folder), word.size()));
    return rest.substr(0, rest.find_first_of("\","));
}

}  // namespace

std::string Step::value(std::string_view option) const {
    for (std::size_t at = words.size(); at-- > 1;) {
        if (is_joined(words[at], option)) {
            return words[at].substr(option.size() + 1);
        }
        if (words[at - 1] == option) {
            return words[at];
        }
    }
    return "";
}

bool Step::has(std::string_view option) const { return std::ranges::contains(words, option); }

void Step::set(std::string_view option, const std::string& value) {
    for (std::size_t at = 1; at < words.size(); ++at) {
        if (is_joined(words[at], option)) {
            words[at].replace(option.size() + 1, std::string::npos, value);
        } else if (words[at - 1] == option) {
            words[at] = value;
        }
    }
}

void Step::remove(std::string_view option, bool with_value) {
    std::erase_if(words, [&](const std::string& word) { return is_joined(word, option); });
    if (const auto at = std::ranges::find(words, option); at != words.end()) {
        words.erase(at, at + (with_value && at + 1 != words.end() ? 2 : 1));
    }
}

std::string Step::output() const {
    return tool == Tool::Dependencies ? words.back() : value(tool == Tool::Packer ? "--create" : "-o");
}

std::size_t Step::input_position() const {
    const auto output = std::ranges::find(words.rbegin(), words.rend(), "-o");
    const auto before = static_cast<std::size_t>(words.rend() - output);
    std::size_t at = before >= 2 ? before - 2 : words.size() - 1;
    while (tool == Tool::DeviceCompiler && at > 1 && words[at].starts_with("--")) {
        --at;  // CUDA 13.5 has an option after cicc's input.
    }
    return at;
}

std::string Step::input() const { return words[input_position()]; }

Words Step::temporary_files() const {
    Words files;
    for (const std::string& word : words) {
        if (const std::string_view file = temporary_in(word); !file.empty()) {
            files.emplace_back(file);
        }
    }
    return files;
}

Words Step::stable_words() const {
    Words stable;
    for (const std::string& word : words) {
        const std::string_view file = temporary_in(word);
        stable.push_back(replace_all(word, file, fs::path(file).extension().string()));
    }
    return stable;
}

Step Step::without_file_names() const {
    Step step = *this;
    for (const std::string_view option :
         {"--orig_src_file_name", "--orig_src_path_name", "--include_file_name", "--stub_file_name"}) {
        step.remove(option, true);
    }
    return step;
}

std::string Step::program_name() const { return cukiln::program_name(words[0]); }

}  // namespace cukiln::plan
