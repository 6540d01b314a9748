#pragma once

#include "package/windows_runtime.hpp"
#include "package/workshop.hpp"

/// Each makes the request's output, and the files that go with it, as the workshop's products.
namespace cukiln::package {

void link_for_linux(Workshop& workshop, Words objects);
void link_for_windows(Workshop& workshop, Words objects, const WindowsRuntime& runtime);
/// On Windows, nvcc drives Microsoft's linker.
void link_with_msvc(Workshop& workshop, Words objects);

/// For the objects and archives whose device code is relocatable and not linked yet. Returns the object that registers
/// the result, if there is any.
std::optional<std::string> link_windows_device_code(Workshop& workshop, const Words& files);
/// The drop-in's -dlink, for a Windows target under the Clang engine.
void device_link_for_windows(const plan::Invocation& invocation, const std::string& nvcc,
                             const Environment& environment);

}  // namespace cukiln::package
