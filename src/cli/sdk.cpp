#include "toolchain/sdk.hpp"

#include "cli/commands.hpp"
#include "support/error.hpp"

namespace cukiln::cli {
namespace {

using toolchain::Sdk;
using toolchain::System;

Sdk sdk_named(const std::string& version, const std::string& target) {
    const toolchain::Version numbers = toolchain::parse_version(version);
    if (toolchain::text_of(numbers) != version) {
        throw Error("'{}' is not a CUDA version. Write one such as 13 or 13.0.", version);
    }
    return {numbers, target.empty()                                ? toolchain::own_system()
                     : is_windows(toolchain::parse_target(target)) ? System::Windows
                                                                   : System::Linux};
}

std::string describe(const Sdk& sdk, const Environment& environment) {
    return formatted("CUDA {} for {}, in {}: {}\n", toolchain::text_of(sdk.version), name_of(sdk.system),
                     sdk_folder(sdk, environment).string(), join(parts_of(sdk, environment), ", "));
}

}  // namespace

void list_sdks(bool available) {
    const Environment environment = current_environment();
    defer_interrupts();
    std::string text;
    if (available) {
        for (const toolchain::Version& version : toolchain::available_versions(environment)) {
            text += formatted("{:<6}{}\n", toolchain::text_of(version), version[0] < 13 ? "windows" : "linux, windows");
        }
    } else {
        for (const Sdk& sdk : toolchain::fetched_sdks(environment)) {
            text += describe(sdk, environment);
        }
    }
    print(
        {text.empty() ? "No toolkit has been fetched. `cukiln sdk list --available` shows those that can be.\n" : text,
         ""});
}

void fetch_sdk(const std::string& version, const std::string& target, const Words& parts) {
    const Environment environment = current_environment();
    defer_interrupts();
    const Sdk sdk = toolchain::fetch_sdk(sdk_named(version, target), parts, environment, target.empty());
    print({describe(sdk, environment) + "It comes under NVIDIA's licence, which is in that folder's licences/.\n", ""});
}

void remove_sdk(const std::string& version, const std::string& target) {
    defer_interrupts();
    toolchain::remove_sdk(sdk_named(version, target), current_environment());
}

}  // namespace cukiln::cli
