#include "daemon/cli/progress.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

namespace nearword {

ProgressBar::~ProgressBar() {
    if (percent_ >= 0) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(double share) {
    static const bool on_terminal = isatty(STDERR_FILENO) != 0;
    const int percent = static_cast<int>(100 * std::clamp(share, 0.0, 1.0));
    const std::lock_guard lock(mutex_);
    if (!on_terminal || percent <= percent_) return;
    percent_ = percent;
    fmt::print(stderr, "\r{} [{:<25}] {:3}%", title_, std::string(percent / 4, '#'), percent);
}

}  // namespace nearword
