#pragma once

#include "nvrtc/prepare.hpp"
#include "package/request.hpp"

namespace cukiln::cli {

/// Stands in for `compiler`, which is nvcc's name or path. Each command returns the exit code.
int nvcc_command(const std::string& compiler, const Words& arguments);
/// Builds with cukiln and with nvcc, and compares the two outputs.
int verify_command(const std::string& nvcc, const plan::Invocation& invocation, const Environment& environment);
/// Compares two files' GPU code and host symbols.
int compare_command(const std::string& first, const std::string& second);

/// `arguments` are the files and nvcc's options.
void build_command(const package::Choices& choices, const Words& arguments);
[[noreturn]] void run_command(package::Choices choices, Words arguments, Words program_arguments);
enum class Flags : std::uint8_t { All, Compile, Link, Dlls };
void flags_command(const package::Choices& choices, const Words& arguments, Flags wanted);

void kernels_command(const package::Choices& choices, const std::string& prefix, const Words& arguments);
void loader_command(const std::string& toolkit, const std::string& output);

int prepare_command(const package::Choices& choices, nvrtc::Preparation preparation);
/// In a process that can load NVRTC.
int run_preparation(const nvrtc::Preparation& preparation, const Environment& environment);
void bundle_command(const package::Choices& choices, const std::string& application, const std::string& output,
                    const Words& extras);

void inspect_command(const std::string& file, const Words& architectures, bool all_kernels, bool as_json);
/// `arguments` are files to check, or else nvcc's options. `gpus` and `driver` take the place of this machine's.
int doctor_command(const package::Choices& choices, const Words& arguments, const Words& gpus,
                   const std::string& driver, bool as_json);
void clangd_command(const Words& arguments);

void list_sdks(bool available);
void fetch_sdk(const std::string& version, const std::string& target, const Words& parts);
void remove_sdk(const std::string& version, const std::string& target);

/// cukiln's own commands, with their help.
int own_command(Words arguments);

/// With each `@FILE` replaced by the words in that file, which are quoted as on a Windows command line.
Words with_response_files(Words words);

/// Runs a command as a program's `main` does: errors become messages, and a deferred interrupt ends the process.
int run_main(int argc, char** argv, int (*command)(const Words&));

}  // namespace cukiln::cli
