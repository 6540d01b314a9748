#pragma once

#include "cache/store.hpp"
#include "module.hpp"

namespace cukiln::runtime {

/// What all the programs of a process share: NVRTC and the caches. Any thread may use it.
class Kiln {
public:
    static Kiln& instance();

    /// From memory, a prepared image, the disk cache or NVRTC, in that order. Null if the source does not compile.
    std::shared_ptr<Module> module_for(const nvrtc::Job& job, const nvrtc::Includes& includes, std::string& log);

private:
    /// Threads that want the same code wait here for the first of them.
    struct Slot {
        std::mutex mutex;
        std::shared_ptr<const Code> code;
        std::shared_ptr<Module> module;  ///< Only of code that has no variables, which programs would then share.
    };

    Kiln();
    std::shared_ptr<Slot> slot_for(const Digest& key);
    std::optional<nvrtc::Image> image_for(const nvrtc::Job& job, const nvrtc::Includes& includes, std::string& log);
    nvrtc::Compiler& compiler();
    const nvrtc::Installation& installation();

    Environment environment_;
    std::vector<fs::path> own_folders_;
    std::optional<cache::Store> store_;
    std::mutex slots_mutex_;
    std::deque<std::pair<Digest, std::shared_ptr<Slot>>> slots_;  ///< The last used first.
    std::mutex installation_mutex_;
    std::optional<nvrtc::Installation> installation_;
    Digest identity_;
    std::mutex compiler_mutex_;
    std::optional<nvrtc::Compiler> compiler_;
};

}  // namespace cukiln::runtime
