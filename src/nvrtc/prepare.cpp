#include "nvrtc/prepare.hpp"

#include <limits>

#include "cache/store.hpp"
#include "nvrtc/image.hpp"
#include "support/os.hpp"

namespace cukiln::nvrtc {
namespace {

Job job_for(const Preparation& preparation, std::string_view variant) {
    Job job{fs::absolute(preparation.source).string(),
            read_source(preparation.source),
            {},
            {},
            preparation.options,
            preparation.instances};
    for (const std::string_view pair : split(variant, ";")) {
        const std::string name(trim(pair.substr(0, pair.find('='))));
        check_define(name, job.defines[name] = pair.contains("=") ? pair.substr(pair.find('=') + 1) : "1");
    }
    for (const std::string& header : preparation.headers) {
        job.headers[fs::path(header).filename().string()] = read_source(header);
    }
    for (const std::string& file : preparation.linked) {
        job.linked.emplace_back(file, read_file(file));
    }
    return job;
}

}  // namespace

void prepare(const Preparation& preparation) {
    const std::optional<Installation> installation = installation_in(preparation.toolkit, os::is_windows);
    if (!installation) {
        throw Error("the toolkit in {} has no NVRTC. Run: cukiln sdk fetch --with nvrtc", preparation.toolkit);
    }
    Compiler compiler(*installation, fs::temp_directory_path());
    std::map<Digest, cache::Fields> images;
    std::set<std::string> shown;
    for (const std::string& architecture : preparation.architectures) {
        for (const std::string& variant : preparation.variants.empty() ? Words{""} : preparation.variants) {
            Job job = job_for(preparation, variant);
            job.architecture = architecture;
            const Includes includes = find_includes(job);
            if (!includes.is_repeatable) {
                throw Error("{} reads the clock or names a header through a macro, so its code cannot be kept.",
                            preparation.source);
            }
            std::string log;
            std::optional<Image> image = build_image(compiler, job, includes, log);
            print({"", shown.insert(log).second ? log : ""});
            if (!image) {
                throw Error("compiling {}{} failed, so nothing was prepared.", preparation.source,
                            variant.empty() ? "" : " with " + variant);
            }
            images[image_key(identity_of(*installation), includes, architecture)] = fields_of(std::move(*image));
        }
    }
    const fs::path folder = fs::path(preparation.folder) / prepared_folder;
    fs::create_directories(folder);
    const cache::Store store(folder, std::numeric_limits<std::int64_t>::max());
    for (const auto& [key, fields] : images) {
        store.put(key, fields);
        if (!store.get(key)) {
            throw Error("cannot write to {}.", folder.string());
        }
    }
    // A cache is private, but these are for whoever runs the application.
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        fs::permissions(entry, static_cast<fs::perms>(entry.is_directory() ? 0755 : 0644));
    }
}

}  // namespace cukiln::nvrtc
