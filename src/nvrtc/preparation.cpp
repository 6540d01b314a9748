#include "cache/fields.hpp"
#include "nvrtc/prepare.hpp"

namespace cukiln::nvrtc {

std::string Preparation::serialize() const {
    return cache::pack(Words{toolkit, source, folder, cache::pack(architectures), cache::pack(variants),
                             cache::pack(instances), cache::pack(headers), cache::pack(linked), cache::pack(options)});
}

Preparation Preparation::parse(std::string_view bytes) {
    const Words all = cache::unpack(bytes).value_or(Words{});
    const auto list = [&](std::size_t at) { return cache::unpack(all.at(at)).value_or(Words{}); };
    return {all.at(0), all.at(1), all.at(2), list(3), list(4), list(5), list(6), list(7), list(8)};
}

}  // namespace cukiln::nvrtc
