#include "daemon/store/stored_second_look.hpp"

#include "classifier/vectors/encoder/encoder.hpp"

namespace nearword {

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
