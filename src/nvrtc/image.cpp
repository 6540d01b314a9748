#include "nvrtc/image.hpp"

#include <array>
#include <utility>

#include "nvrtc/standard_headers.hpp"
#include "support/format.hpp"

namespace cukiln::nvrtc {
namespace {

constexpr std::size_t fixed_fields = 4;

std::string parameter_kinds_in(std::string_view ptx) {
    std::string kinds;
    for (std::size_t at = 0; (at = ptx.find(".entry ", at)) != std::string_view::npos; ++at) {
        const std::string_view head = ptx.substr(at, ptx.find_first_of(");{", at) - at);
        const std::vector<std::string_view> words = split(head, " \t\r\n(");
        kinds += formatted("{} ", words.at(1));
        for (std::size_t word = 2; word + 1 < words.size(); ++word) {
            const std::string_view type = words[word + 1];
            kinds += words[word] != ".param"               ? ""
                     : type.starts_with(".f")              ? "f"
                     : starts_with_any(type, {".u", ".s"}) ? "i"
                                                           : "?";
        }
        kinds += '\n';
    }
    return kinds;
}

}  // namespace

std::optional<Image> build_image(Compiler& compiler, Job job, const Includes& includes, std::string& log) {
    const std::string wanted = std::exchange(job.architecture, compiler.nearest_architecture(job.architecture));
    Compiled compiled = compiler.compile(job, includes);
    log = compiled.log;
    if (!compiled.succeeded) {
        return std::nullopt;
    }
    const bool needs_ptx = leading_number(wanted) / 10 != leading_number(job.architecture) / 10 && job.linked.empty();
    return Image{log, std::move(compiled.cubin), needs_ptx ? compiled.ptx : "", parameter_kinds_in(compiled.ptx),
                 std::move(compiled.instance_symbols)};
}

// It does not hold cukiln's build id, since the program that prepares an image and the library that reads it may be
// built apart. The number changes with the fields below, and with anything that changes what a job compiles to.
Digest image_key(const Digest& installation, const Includes& includes, std::string_view architecture) {
    static const Digest headers = [] {
        Key key("standard headers");
        for (const auto& [name, text] : standard_headers()) {
            key.add(name, text);
        }
        return key.digest();
    }();
    return digest_of(
        std::to_array({digest_of("image 1"), headers, installation, includes.digest, digest_of(architecture)}));
}

cache::Fields fields_of(Image image) {
    cache::Fields fields{std::move(image.log), std::move(image.cubin), std::move(image.ptx),
                         std::move(image.parameter_kinds)};
    append(fields, image.instance_symbols);
    return fields;
}

std::optional<Image> image_of(std::optional<cache::Fields> fields) {
    if (!fields || fields->size() < fixed_fields) {
        return std::nullopt;
    }
    cache::Fields& all = *fields;
    return Image{std::move(all[0]),
                 std::move(all[1]),
                 std::move(all[2]),
                 std::move(all[3]),
                 {all.begin() + fixed_fields, all.end()}};
}

}  // namespace cukiln::nvrtc
