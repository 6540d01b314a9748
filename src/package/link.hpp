#pragma once

#include "package/windows_runtime.hpp"
#include "package/workshop.hpp"

/// Each makes the request's output, and the files that go with it, as the workshop's products.
namespace cukiln::package {

void link_for_linux(Workshop& workshop, Words objects);
void link_for_windows(Workshop& workshop, Words objects, const WindowsRuntime& runtime);

/// Each object with relocatable device code calls a function whose name starts so, which the device link defines.
inline constexpr std::string_view register_linked_binary = "__cudaRegisterLinkedBinary";

}  // namespace cukiln::package
