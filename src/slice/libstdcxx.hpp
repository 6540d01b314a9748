#pragma once

#include <string_view>

/// The few names in libstdc++ that would bring most of the library into a slice under the general rules.
namespace cukiln::slice::libstdcxx {

/// The cast of this name is everywhere, and the algorithm of this name mentions the stream iterators. So in libcu++.
inline constexpr std::string_view move = "move";

/// Its overloads for stream iterators are declared before the general one.
inline constexpr std::string_view copy_helper = "__copy_move_a2";

/// It asks `__builtin_constant_p` twice about a name of dependent type, and each time cudafe++ clears 64 MiB.
/// The same question about `+name` costs nothing.
inline constexpr std::string_view advance_helper = "__advance";

/// The library instantiates it for `char` only, while programs use it for every type.
inline constexpr std::string_view allocator = "allocator";

/// Every use of a stream reaches this class, and it reaches locales and strings.
inline constexpr std::string_view stream_base = "ios_base";

/// Before GCC 13, `<iostream>` defines this variable, whose constructor sets up the standard streams.
inline constexpr std::string_view stream_setup = "__ioinit";
/// The same variable and the same two calls, for a file that uses no stream.
inline constexpr std::string_view small_stream_setup =
    "class ios_base { public: class Init { public: Init(); ~Init(); }; }; static ios_base::Init __ioinit;";

}  // namespace cukiln::slice::libstdcxx
