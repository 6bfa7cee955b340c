#include "daemon/store/second_look_store.hpp"

#include <algorithm>

#include "classifier/vectors/encoder/encoder.hpp"

namespace nearword {
namespace {

constexpr std::string_view extension = ".second-look";

}  // namespace

Path second_look_path(const StateDirectory& state, const std::string& model_id) {
    return state.models() / (model_id + std::string(extension));
}

std::vector<Path> second_look_paths(const StateDirectory& state) {
    std::vector<Path> paths;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(state.models(), no_folder)) {
        if (entry.path().extension() == extension) paths.push_back(entry.path());
    }
    std::ranges::sort(paths, std::greater(),
                      [](const Path& path) { return last_write_time(path); });
    return paths;
}

std::vector<float> StoredSecondLook::encode(std::string_view opening) const {
    std::call_once(loading_, [this] {
        try {
            encoder_ = vectors_.encoder();
            if (!encoder_ || encoder_->fingerprint() != look.encoder())
                throw Failure(Exit::no_input,
                              "its encoder is gone; run `nearword vectors get --encoder`");
        } catch (const std::exception&) {
            failure_ = std::current_exception();
        }
    });
    if (failure_) std::rethrow_exception(failure_);
    return encode_opening(*encoder_, opening);
}

}  // namespace nearword
