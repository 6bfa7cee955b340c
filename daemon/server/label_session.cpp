#include "daemon/server/label_session.hpp"

#include <fmt/core.h>

#include "classifier/mailbox/reader.hpp"
#include "classifier/support/failure.hpp"
#include "daemon/config/config.hpp"
#include "daemon/labels/protocol.hpp"

namespace nearword {
namespace {

std::string answer(Exit exit, std::string_view reason) {
    return fmt::format("{} {}\n", static_cast<int>(exit), reason);
}

class LabelSession final : public Session {
public:
    LabelSession(Store store, std::shared_ptr<const Config> config, Peer peer)
        : store_(std::move(store)), config_(std::move(config)), peer_(std::move(peer)) {}

    Step consume(std::string_view& bytes, std::size_t room) override {
        const std::string_view kept =
            std::exchange(bytes, {}).substr(0, max_raw_message_bytes - request_.size());
        if (kept.size() > room) {
            return {.reply = answer(Exit::try_later, "the daemon is short of memory"),
                    .close = true,
                    .complaint = "no room to buffer a label"};
        }
        request_ += kept;
        return {};
    }

    Step finish() override {
        if (request_.empty()) return {};
        return {.task = [store = store_, config = config_, peer = peer_,
                         bytes = std::exchange(request_, {})] {
            if (!peer.uid)
                return answer(Exit::no_permission, "labels are taken on a Unix socket only");
            const LabelAnswer reply = answer_label_request(store, *config, bytes, *peer.uid);
            return answer(reply.exit, reply.reason);
        }};
    }

    [[nodiscard]] std::size_t buffered() const override { return request_.size(); }

private:
    Store store_;
    std::shared_ptr<const Config> config_;
    Peer peer_;
    std::string request_;
};

}  // namespace

std::unique_ptr<Session> open_label_session(const Store& store,
                                            std::shared_ptr<const Config> config,
                                            const Peer& peer) {
    return std::make_unique<LabelSession>(store, std::move(config), peer);
}

}  // namespace nearword
