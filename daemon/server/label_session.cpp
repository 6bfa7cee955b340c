#include "daemon/server/label_session.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include "classifier/mailbox/reader.hpp"
#include "classifier/mailbox/recognition.hpp"
#include "classifier/support/ascii.hpp"
#include "classifier/support/failure.hpp"
#include "daemon/config/config.hpp"
#include "daemon/log.hpp"
#include "daemon/server/account.hpp"
#include "daemon/training/label_protocol.hpp"

namespace nearword {
namespace {

constexpr uid_t first_person_uid = 1000;  // Debian Policy, 9.2.2
constexpr uid_t nobody_uid = 65534;

std::string answer(Exit exit, std::string_view reason) {
    return fmt::format("{} {}\n", static_cast<int>(exit), reason);
}

Submitter identify(const Peer& peer, std::string_view claimed, const TrainingSettings& settings) {
    if (!peer.uid) throw Failure(Exit::no_permission, "labels are taken on a Unix socket only");
    if (*peer.uid == 0 || *peer.uid == geteuid()) return submitter_named(claimed);
    const std::string account = account_of(*peer.uid);
    if (std::ranges::count(settings.label_relays, account) > 0) {
        return submitter_named(claimed.empty() ? account : claimed);
    }
    if (*peer.uid >= first_person_uid && *peer.uid != nobody_uid) return {lowered(account)};
    throw Failure(Exit::no_permission,
                  fmt::format("the system account {} is not in training.label_relays", account));
}

struct Request {
    Label label;
    Submitter submitter;
    std::string_view raw_message;
};

Request read_request(std::string_view bytes, const Peer& peer, const TrainingSettings& settings) {
    std::string_view line = take_line(bytes);
    const std::string_view protocol = take_until(line, ' ');
    const std::optional<Label> label = parse_label(take_until(line, ' '));
    if (protocol != label_protocol || !label) {
        throw Failure(Exit::usage, fmt::format("expected {} spam|ham [SUBMITTER]", label_protocol));
    }
    Submitter submitter = identify(peer, line, settings);
    if (bytes.empty() || (!looks_like_mail(bytes) && is_binary(bytes))) {
        throw Failure(Exit::bad_data, "not mail");
    }
    return {*label, std::move(submitter), bytes};
}

// Whether the message was known, and what others called it, goes to our log and not to the peer.
std::string store(const StateDirectory& state, const Config& config, const Request& request) {
    try {
        const Message message = parse_message(request.raw_message, config.read_options());
        const LabelOutcome outcome =
            submit_label(state, config.training, message, request.label, request.submitter);
        log_info(fmt::format("label={}, submitter={}, outcome={}", name_of(request.label),
                             request.submitter.is_administrator() ? "-" : request.submitter.user,
                             name_of(outcome)));
        return outcome == LabelOutcome::over_rate
                   ? answer(Exit::try_later, "too many labels today (training.max_labels_per_day)")
                   : answer(Exit::ok, "accepted");
    } catch (const std::exception& error) {
        log_error(fmt::format("a label was not stored: {}", error.what()));
        return answer(Exit::try_later, "the label was not stored; the daemon's log says why");
    }
}

class LabelSession final : public Session {
public:
    LabelSession(StateDirectory state, std::shared_ptr<const Config> config, Peer peer)
        : state_(std::move(state)), config_(std::move(config)), peer_(std::move(peer)) {}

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
        return {.task = [state = state_, config = config_, peer = peer_,
                         bytes = std::exchange(request_, {})] {
            try {
                return store(state, *config, read_request(bytes, peer, config->training));
            } catch (const Failure& failure) {
                log_warning(fmt::format("a label was refused: {}", failure.what()));
                return answer(failure.exit(), failure.what());
            }
        }};
    }

    [[nodiscard]] std::size_t buffered() const override { return request_.size(); }

private:
    StateDirectory state_;
    std::shared_ptr<const Config> config_;
    Peer peer_;
    std::string request_;
};

}  // namespace

std::unique_ptr<Session> open_label_session(const StateDirectory& state,
                                            std::shared_ptr<const Config> config,
                                            const Peer& peer) {
    return std::make_unique<LabelSession>(state, std::move(config), peer);
}

}  // namespace nearword
