#pragma once

#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchain/version.hpp"

/// Toolkits that cukiln fetches from NVIDIA's wheels.
namespace cukiln::toolchain {

enum class System : std::uint8_t { Linux, Windows };

struct Sdk {
    Version version;  ///< Major and minor.
    System system = System::Linux;

    friend auto operator<=>(const Sdk&, const Sdk&) = default;
};

/// The one that cukiln runs on.
System own_system();
std::string_view name_of(System system);
fs::path sdk_folder(const Sdk& sdk, const Environment& environment);

/// Oldest first.
std::vector<Sdk> fetched_sdks(const Environment& environment);
/// The parts that are there in full, by NVIDIA's names for them, such as `cudart` and `cublas`.
Words parts_of(const Sdk& sdk, const Environment& environment);
/// The releases that the index has, oldest first.
std::vector<Version> available_versions(const Environment& environment);

/// Fetches the newest release whose version starts so: the compiler for Linux or the runtime for Windows, and
/// `more_parts`. What is already there stays, and nothing appears until all of it has arrived.
/// `with_compiler` adds what compiling on Windows needs, as far as the release has it.
Sdk fetch_sdk(const Sdk& wanted, const Words& more_parts, const Environment& environment, bool with_compiler = false);
void remove_sdk(const Sdk& sdk, const Environment& environment);

}  // namespace cukiln::toolchain
