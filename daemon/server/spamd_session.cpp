#include "daemon/server/spamd_session.hpp"

#include <fmt/core.h>

#include "daemon/server/screening.hpp"
#include "daemon/server/spamd_request.hpp"
#include "daemon/server/spamd_tell.hpp"

namespace nearword {
namespace {

Arrival arrival_of(const SpamdRequest& request) {
    Arrival arrival{.source = "spamd", .size = request.size, .truncated = request.truncated()};
    if (!request.user.empty()) arrival.envelope.recipients = {request.user};
    arrival.harshest = Action::tag_subject;  // holding and refusing are up to the client
    arrival.subject_is_fixed =
        request.command != SpamdCommand::process && request.command != SpamdCommand::headers;
    return arrival;
}

class SpamdScan : public Scan {
public:
    SpamdScan(Service& service, SpamdRequest request)
        : request_(std::move(request)), screening_(service, arrival_of(request_)) {}

    [[nodiscard]] bool is_quick() const override { return screening_.is_quick(); }
    void run() override { screening_.judge(request_.message.view()); }

    std::string answer() override {
        const std::optional<Ruling>& ruling = screening_.ruling();
        const std::string_view verdict = ruling ? name_of(ruling->category) : "unjudged";
        return reply_to(screening_.conclude(), verdict);
    }

    std::string give_up(std::string_view cause) override {
        return reply_to(screening_.abandon(cause), "unjudged");
    }

private:
    [[nodiscard]] std::string reply_to(const Outcome& outcome, std::string_view verdict) const {
        std::string reply = "SPAMD/1.1 0 EX_OK\r\n";
        const std::string body = body_for(outcome, outcome.shadow ? "shadow" : verdict);
        if (request_.wants_content_length && request_.command != SpamdCommand::check) {
            reply += fmt::format("Content-length: {}\r\n", body.size());
        }
        reply +=
            fmt::format("Spam: {} ; {:.1f} / {:.1f}\r\n\r\n",
                        outcome.marks.flagged ? "True" : "False", outcome.points, required_points);
        return reply + body;
    }

    // A report holds no evidence, because Exim puts it in a header, and headers get forwarded.
    [[nodiscard]] std::string body_for(const Outcome& outcome, std::string_view verdict) const {
        std::string_view raw = request_.message.view();
        switch (request_.command) {
            case SpamdCommand::symbols: {
                std::string symbol = "NEARWORD_";
                for (const char letter : verdict) symbol += static_cast<char>(letter - 'a' + 'A');
                return symbol;
            }
            case SpamdCommand::report_if_spam:
                if (!outcome.marks.flagged) return {};
                [[fallthrough]];
            case SpamdCommand::report:
                return fmt::format("nearword: {}\n",
                                   outcome.shadow ? verdict : outcome.marks.status);
            case SpamdCommand::headers:
                raw = header_block_of(raw);
                [[fallthrough]];
            case SpamdCommand::process:
                return outcome.shadow ? std::string(raw) : marked(raw, outcome.marks);
            default:
                return {};
        }
    }

    SpamdRequest request_;
    Screening screening_;
};

class SpamdSession : public Session {
public:
    SpamdSession(Service& service, Peer peer)
        : service_(service),
          peer_(std::move(peer)),
          reader_(static_cast<std::size_t>(service.config()->limits.message_mb) << 20U) {}

    Step consume(std::string_view& bytes, std::size_t room) override {
        return reader_.consume(bytes, room) ? respond() : Step{};
    }

    Step finish() override { return reader_.finish() ? respond() : Step{}; }

    [[nodiscard]] std::size_t buffered() const override { return reader_.buffered(); }

private:
    static Step refuse(Exit code, const std::string& cause) {
        return {.reply = spamd_error(code, cause), .close = true, .complaint = cause};
    }

    Step respond() {
        if (!reader_.error.empty()) return refuse(Exit::bad_data, reader_.error);
        SpamdRequest& request = reader_.request;
        if (request.command == SpamdCommand::ping) {
            return {.reply = "SPAMD/1.5 0 PONG\r\n", .close = true};
        }
        if (request.command == SpamdCommand::tell) {
            return {.chore = [&service = service_, peer = peer_,
                              told = std::make_shared<SpamdRequest>(std::move(
                                  request))] { return answer_tell(service, peer, *told); },
                    .close = true};
        }
        // On an error, spamc passes the message on as it came.
        const std::string_view kept = request.message.view();
        const bool lacks_what_it_returns = request.command == SpamdCommand::process ||
                                           (request.command == SpamdCommand::headers &&
                                            header_block_of(kept).size() == kept.size());
        if (request.truncated() && lacks_what_it_returns) {
            return refuse(Exit::try_later, "the message is too large to be held and returned");
        }
        return {.scan = std::make_shared<SpamdScan>(service_, std::move(request)), .close = true};
    }

    Service& service_;
    Peer peer_;
    SpamdReader reader_;
};

}  // namespace

std::unique_ptr<Session> open_spamd_session(Service& service, const Peer& peer) {
    return std::make_unique<SpamdSession>(service, peer);
}

}  // namespace nearword
