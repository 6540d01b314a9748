#include "cli/commands.hpp"

namespace cukiln::cli {

int run_preparation(const nvrtc::Preparation& preparation, const Environment& /*environment*/) {
    nvrtc::prepare(preparation);
    return 0;
}

}  // namespace cukiln::cli
