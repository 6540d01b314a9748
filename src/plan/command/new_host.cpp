#include "plan/command/new_host.hpp"

#include <array>

#include "support/files.hpp"
#include "support/format.hpp"
#include "toolchain/home.hpp"

namespace cukiln::plan {
namespace {

using toolchain::Version;

/// A piece of libstdc++ 16 that toolkits before `fixed_in` get wrong, and that no macro turns off.
struct Repair {
    std::array<int, 2> fixed_in;
    std::string_view from;
    std::string_view to;
};

// All are in friends of __normal_iterator, and only take its operators out of overload resolution for wrong operands.
constexpr auto repairs = std::to_array<Repair>({
    {{12, 9}, "-> decltype(__lhs.base() - __rhs.base())", ""},  // cudafe++ writes an undeclared name for the type.
    {{13, 5}, "{ __lhs.base() == __rhs.base() } -> std::convertible_to<bool>;", "true;"},  // Both tools crash.
    {{13, 5}, "std::__detail::__synth3way(__lhs.base(), __rhs.base());\n", "true;\n"},
});

std::string repaired(std::string text, const Version& toolkit) {
    for (const Repair& repair : repairs) {
        if (toolkit < Version(repair.fixed_in.begin(), repair.fixed_in.end())) {
            text = replace_all(text, repair.from, repair.to);
        }
    }
    return text;
}

const Step* front_end_of(const Plan& plan) {
    const auto found = std::ranges::find_if(
        plan.steps, [](const Step& step) { return step.tool == Tool::FrontEnd || step.tool == Tool::DeviceCompiler; });
    return found == plan.steps.end() ? nullptr : &*found;
}

std::string header_text(const toolchain::HostCompiler& compiler, std::string_view name) {
    for (const std::string& folder : compiler.folders) {
        if (std::optional<std::string> text = try_read_file(fs::path(folder) / name)) {
            return std::move(*text);
        }
    }
    return "";
}

/// The number after the last `prefix`, or 0.
int number_after(std::string_view text, std::string_view prefix) {
    const std::size_t at = text.rfind(prefix);
    return at == std::string_view::npos ? 0 : leading_number(trim(text.substr(at + prefix.size())));
}

bool is_new_host(const Plan& plan, const toolchain::HostCompiler& compiler) {
    // The toolkit states its limits in the conditions of its #error lines.
    const std::string limits = header_text(compiler, "crt/host_config.h");
    const int newest_gcc = number_after(limits, "#if __GNUC__ >");
    const int first_new_clang = number_after(limits, "#if (__clang_major__ >=");
    const int libstdcxx = number_after(header_text(compiler, "bits/c++config.h"), "#define _GLIBCXX_RELEASE");
    const bool is_too_new = compiler.is_clang ? compiler.is_intel || compiler.major_version >= first_new_clang
                                              : compiler.major_version > newest_gcc;
    const std::string glibc = header_text(compiler, "bits/mathcalls.h");
    const bool clashes =
        (plan.toolkit < Version{13} && glibc.contains("(cospi,")) ||
        (glibc.contains("(rsqrt,") && !header_text(compiler, "crt/math_functions.h").contains("_NV_RSQRT_SPECIFIER"));
    return newest_gcc > 0 && (is_too_new || libstdcxx > newest_gcc || clashes);
}

}  // namespace

Words options_for_new_host(const Plan& plan, const toolchain::HostCompiler& compiler, const Environment& environment) {
    if (!is_new_host(plan, compiler)) {
        return {};
    }
    Words options{"--include=" + (toolchain::overlay_folder(environment) / "nvidia/new_host.h").string()};
    // An older nvcc does not know that the host compiler's default standard has moved on.
    const auto names_standard = [](const Step& step) {
        return std::ranges::any_of(step.words, [](const std::string& word) { return word.starts_with("-std="); });
    };
    const Step* front_end = front_end_of(plan);
    if (front_end != nullptr && front_end->has("--c++17") && std::ranges::none_of(plan.steps, names_standard)) {
        options.emplace_back("-std=gnu++17");
    }
    return options;
}

void adapt_to_new_host(Plan& plan, const Words& options) {
    for (Step& step : plan.steps) {
        const bool is_generated = step.tool == Tool::HostCompiler && is_temporary(step.input());
        if (is_generated || (step.tool == Tool::Preprocessor && step.has("-D__CUDACC__"))) {
            step.words.insert(step.words.begin() + 1, options.begin() + (is_generated ? 1 : 0), options.end());
        }
    }
    const Step* front_end = front_end_of(plan);
    if (front_end == nullptr || front_end->has("--c++11")) {
        return;
    }
    plan.follow_up = [toolkit = plan.toolkit](const Step& step, const std::string& output) {
        if (step.tool == Tool::Preprocessor) {
            write_file(output, repaired(read_file(output), toolkit));
        }
        return Words{};
    };
}

Words as_nvcc_arguments(const Words& options) {
    Words arguments;
    for (const std::string& option : options) {
        arguments.insert(arguments.end(), {"-Xcompiler", formatted("\"{}\"", option)});
    }
    return arguments;
}

std::string advice_on_new_code(const Plan& plan, std::string_view errors) {
    const auto is_sign = [&](std::string_view line) {
        const bool is_builtin = std::ranges::any_of(
            std::array{"\"__builtin_", "\"__is_", "\"__has_", "\"__reference_", "\"_Float", "\"__bf16"},
            [&](std::string_view name) { return line.contains(name) && line.contains("is undefined"); });
        return line.contains("): error") &&
               (is_builtin || line.contains("operator may not be a static member") ||
                line.contains("literal operator not found") || (plan.follow_up && line.contains("/include/c++/")));
    };
    if (std::ranges::none_of(split(errors, "\n"), is_sign)) {
        return "";
    }
    return formatted(
        "cukiln: note: this code may need more of C++ than CUDA {}'s front end can parse, although the host compiler "
        "can. Move it to a .cpp file, use a newer toolkit (cukiln sdk fetch), or use the Clang engine (--engine clang "
        "for cukiln build, --cukiln-engine=clang for the drop-in).\n",
        toolchain::text_of(plan.toolkit));
}

}  // namespace cukiln::plan
