#include "nvrtc/compiler.hpp"

#include <array>
#include <chrono>
#include <memory>

#include "nvrtc/layout.hpp"
#include "nvrtc/standard_headers.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace cukiln::nvrtc {
namespace {

using toolchain::Version;

bool wants_lto(const Job& job) {
    return std::ranges::any_of(job.options,
                               [](const std::string& word) { return one_of(word, {"-dlto", "--dlink-time-opt"}); });
}

/// On Windows, NVRTC opens files through the system's code page, which may lack a folder's letters.
std::string in_plain_folder(const std::string& file) {
    const std::string folder = fs::path(file).parent_path().string();
    const std::string plain = plain_name(folder);
    return plain == folder ? file : (plain / fs::path(file).filename()).string();
}

std::string with_plain_path(const std::string& option) {
    for (const std::string_view name : {"-I=", "-I", "--include-path=", "--pre-include=", "-include="}) {
        if (option.starts_with(name)) {
            return formatted("{}{}", name, plain_name(option.substr(name.size())));
        }
    }
    return option;
}

/// Through a pair of functions such as nvrtcGetPTXSize and nvrtcGetPTX. Empty if there is none.
std::string output_of(const Library& library, const std::string& function, void* handle) {
    std::size_t size = 0;
    library.call(function + "Size", handle, &size);
    std::string bytes(size, '\0');
    return size > 0 && library.call(function, handle, bytes.data()) == 0 ? bytes : "";
}

std::string text_of(const Library& library, const std::string& function, void* handle) {
    return std::string(up_to_zero(output_of(library, function, handle)));
}

}  // namespace

Compiler::Compiler(Installation installation, const fs::path& temporary_root)
    : installation_(std::move(installation)),
      temporary_root_(plain_name(temporary_root.string())),
      builtins_(installation_.builtins),
      library_(installation_.library) {}

void Compiler::remove_files() {
    for (auto& [key, headers] : parsed_) {
        headers.folder.reset();
    }
}

std::string Compiler::nearest_architecture(const std::string& architecture) const {
    int count = 0;
    library_.call("nvrtcGetNumSupportedArchs", &count);
    std::vector<int> known(static_cast<std::size_t>(count));
    library_.call("nvrtcGetSupportedArchs", known.data());
    const auto newer = std::ranges::upper_bound(known, leading_number(architecture));
    if (newer == known.begin()) {
        throw Error(
            "this program was not made for a graphics card as old as this one (sm_{}). It needs sm_{} or later.",
            architecture, known.at(0));
    }
    return newer[-1] == leading_number(architecture) ? architecture : std::to_string(newer[-1]);
}

Compiled Compiler::run(const Job& job, const Includes& includes, const std::string& text, const Words& options) const {
    // A header in memory hides any file of its name, so the user's own math.h has to displace ours.
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const NamedTexts* headers : {&job.headers, &standard_headers()}) {
        for (const auto& [name, header] : *headers) {
            if (headers == &job.headers || (!job.headers.contains(name) && !includes.names.contains(name))) {
                names.push_back(name.c_str());
                texts.push_back(header.c_str());
            }
        }
    }
    void* program = nullptr;
    if (library_.call("nvrtcCreateProgram", &program, text.c_str(), in_plain_folder(job.name).c_str(),
                      static_cast<int>(names.size()), texts.data(), names.data()) != 0) {
        throw Error("NVRTC cannot start on {}. The machine may be out of memory.", job.name);
    }
    const auto destroy = [this](void** handle) { library_.call("nvrtcDestroyProgram", handle); };
    const std::unique_ptr<void*, decltype(destroy)> owner(&program, destroy);
    for (const std::string& instance : job.instances) {
        library_.call("nvrtcAddNameExpression", program, instance.c_str());
    }
    Compiled compiled;
    compiled.succeeded =
        library_.call("nvrtcCompileProgram", program, static_cast<int>(options.size()), c_strings(options).data()) == 0;
    compiled.log = replace_all(text_of(library_, "nvrtcGetProgramLog", program), in_plain_folder(job.name), job.name);
    if (!compiled.succeeded) {
        return compiled;
    }
    compiled.cubin = output_of(library_, wants_lto(job) ? "nvrtcGetLTOIR" : "nvrtcGetCUBIN", program);
    compiled.ptx = wants_lto(job) ? "" : text_of(library_, "nvrtcGetPTX", program);
    for (const std::string& instance : job.instances) {
        const char* symbol = nullptr;
        library_.call("nvrtcGetLoweredName", program, instance.c_str(), &symbol);
        compiled.instance_symbols.emplace_back(symbol == nullptr ? "" : symbol);
    }
    return compiled;
}

// Keeping parsed headers costs half as much again as parsing them, and some 200 MB. So they are kept when they are
// needed for the second time, and only if they were slow.
Compiled Compiler::run_with_parsed_headers(const Job& job, const Includes& includes, const Words& given) {
    constexpr auto slow = std::chrono::milliseconds(100);
    constexpr std::size_t most_kept = 8;
    const Layout layout = lay_out(job);
    Words options = given;
    append(options, layout.options);
    Key key("headers");
    key.add("head", layout.head).add("option", options);
    for (const auto& [name, text] : job.headers) {
        key.add("header", name);
    }
    const bool may_keep = layout.has_includes && !temporary_root_.empty() && installation_.version >= Version{12, 8} &&
                          std::ranges::none_of(options, [](const std::string& word) {
                              return starts_with_any(word, {"-include", "--pre-include"});
                          });
    std::unique_lock all(mutex_);
    const auto found = parsed_.find(key.digest());
    const bool is_new = found == parsed_.end();
    all.unlock();
    if (is_new) {
        const auto start = std::chrono::steady_clock::now();
        Compiled compiled = run(job, includes, layout.head + layout.rest, options);
        all.lock();
        if (may_keep && std::chrono::steady_clock::now() - start > slow && parsed_.size() < most_kept) {
            parsed_.try_emplace(key.digest());
        }
        return compiled;
    }
    // Whatever goes wrong with them, such as a full disk, a compile without them has the last word.
    const auto attempt = [&](const std::string& option) {
        Words words = options;
        append(words, {option, "--pch-messages=false", "--instantiate-templates-in-pch=false"});
        return run(job, includes, layout.head + "#pragma nv_hdrstop\n" + layout.rest, words);
    };
    ParsedHeaders& headers = found->second;
    Compiled compiled;
    std::call_once(headers.once, [&] {
        try {
            const fs::path file = headers.folder.emplace(temporary_root_).path() / "headers.pch";
            compiled = attempt("--create-pch=" + file.string());
            headers.file = stamp_of(file) ? name_after_removal(file) : "";
            if (headers.file != file.string()) {
                headers.folder.reset();
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): there is no folder to write to.
        }
    });
    if (compiled.log.empty() && !compiled.succeeded && !headers.file.empty()) {
        compiled = attempt("--use-pch=" + headers.file);
    }
    const bool is_about_source = !compiled.log.contains("precompiled header") && !compiled.log.contains("PCH") &&
                                 !compiled.log.contains("catastrophic");
    return is_about_source && (compiled.succeeded || !compiled.log.empty())
               ? compiled
               : run(job, includes, layout.head + layout.rest, options);
}

void Compiler::link(const Job& job, Compiled& compiled) const {
    constexpr int cubin_input = 1;
    constexpr int lto_input = 3;
    constexpr int any_input = 10;
    if (installation_.linker.empty()) {
        throw Error(
            "linking device code needs nvJitLink, which is not beside {}. Run: cukiln sdk fetch --with nvjitlink",
            installation_.library.string());
    }
    const Library linker(installation_.linker);
    Words options{"-arch=sm_" + job.architecture};
    append(options, wants_lto(job) ? Words{"-lto"} : Words{});
    append(options, installation_.version >= Version{12, 9} ? Words{"-no-cache"} : Words{});
    void* handle = nullptr;
    int status =
        linker.call("nvJitLinkCreate", &handle, static_cast<unsigned>(options.size()), c_strings(options).data());
    const auto add = [&](int kind, const std::string& name, const std::string& bytes) {
        status = status != 0 ? status
                             : linker.call("nvJitLinkAddData", handle, kind, bytes.data(), bytes.size(), name.c_str());
    };
    add(wants_lto(job) ? lto_input : cubin_input, job.name, compiled.cubin);
    for (const auto& [name, bytes] : job.linked) {
        add(any_input, name, bytes);
        compiled.log +=
            status == 0 ? "" : formatted("error: {} is not device code for sm_{}\n", name, job.architecture);
        if (status != 0) {
            break;
        }
    }
    status = status != 0 ? status : linker.call("nvJitLinkComplete", handle);
    compiled.log += text_of(linker, "nvJitLinkGetErrorLog", handle);
    compiled.cubin = status == 0 ? output_of(linker, "nvJitLinkGetLinkedCubin", handle) : "";
    compiled.succeeded = !compiled.cubin.empty();
    linker.call("nvJitLinkDestroy", &handle);
}

Compiled Compiler::compile(const Job& job, const Includes& includes, bool only_ptx) {
    Words options;
    std::ranges::transform(job.options, std::back_inserter(options), with_plain_path);
    options.push_back(formatted("-arch={}_{}", only_ptx ? "compute" : "sm", job.architecture));
    append(options, job.linked.empty() ? Words{} : Words{"-rdc=true"});
    // NVRTC's own cache would start the driver, and write to the user's home.
    append(options, installation_.version >= Version{12, 9} ? Words{"--no-cache"} : Words{});
    for (const std::string& folder : installation_.include_folders) {
        options.push_back("-I" + plain_name(folder));
    }
    Compiled compiled = run_with_parsed_headers(job, includes, options);
    if (compiled.succeeded && (!job.linked.empty() || wants_lto(job))) {
        link(job, compiled);
    }
    return compiled;
}

}  // namespace cukiln::nvrtc
