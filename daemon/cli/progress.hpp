// A progress bar on standard error, if that is a terminal. Any thread may move it.
#pragma once

#include <mutex>
#include <string>

namespace nearword {

class ProgressBar {
public:
    explicit ProgressBar(std::string title) : title_(std::move(title)) {}
    ~ProgressBar();  // clears the line

    void show(double share);  // from 0 to 1

private:
    std::string title_;
    std::mutex mutex_;
    int percent_ = -1;
};

}  // namespace nearword
