#include "daemon/senders/dns/exchange.hpp"

#define CARES_NO_DEPRECATED  // Debian 12's version lacks the newer calls
#include <algorithm>
#include <memory>

#include <ares.h>
#include <arpa/nameser.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>

#include "classifier/mail/site.hpp"

namespace nearword::dns {
namespace {

using std::chrono::milliseconds;
using Channel = std::unique_ptr<ares_channeldata, void (*)(ares_channel)>;

constexpr int unfragmented_bytes = 1232;

struct Query {
    const Question& question;
    Answer& answer;
    bool is_over = false;
};

void on_reply(void* context, int, int, unsigned char* reply, int length) {
    Query& query = *static_cast<Query*>(context);
    query.is_over = true;
    if (reply == nullptr) return;
    query.answer =
        read_reply({reinterpret_cast<const char*>(reply), static_cast<std::size_t>(length)},
                   query.question.type);
}

void on_socket(void* context, int socket, int readable, int writable) {
    auto& sockets = *static_cast<std::vector<pollfd>*>(context);
    std::erase_if(sockets, [&](const pollfd& known) { return known.fd == socket; });
    const int events = (readable != 0 ? POLLIN : 0) | (writable != 0 ? POLLOUT : 0);
    if (events != 0) sockets.push_back({socket, static_cast<short>(events), 0});
}

milliseconds time_until(Time deadline) {
    return std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
}

// Each exchange has its own, so it gets a fresh source port, and closing cancels what is left.
Channel open_channel(const std::vector<std::string>& servers, Time deadline,
                     std::vector<pollfd>& sockets) {
    ares_options options{};
    options.flags = ARES_FLAG_EDNS;
    options.ednspsz = unfragmented_bytes;
    options.timeout = static_cast<int>(time_until(deadline).count() / 3 + 1);  // time to ask again
    options.sock_state_cb = on_socket;
    options.sock_state_cb_data = &sockets;
    const int given =
        ARES_OPT_FLAGS | ARES_OPT_EDNSPSZ | ARES_OPT_TIMEOUTMS | ARES_OPT_SOCK_STATE_CB;
    ares_channel opened = nullptr;
    ares_init_options(&opened, &options, given);
    Channel channel(opened, ares_destroy);
    const std::string list = fmt::to_string(fmt::join(servers, ","));
    if (channel && !list.empty() &&
        ares_set_servers_ports_csv(opened, list.c_str()) != ARES_SUCCESS) {
        channel.reset();
    }
    return channel;
}

// `sockets` is a copy, because c-ares changes the list as it works.
void advance(ares_channel channel, std::vector<pollfd> sockets, milliseconds patience) {
    if (timeval retry{}; ares_timeout(channel, nullptr, &retry) != nullptr) {
        patience = std::min(patience, milliseconds(retry.tv_sec * 1000 + retry.tv_usec / 1000 + 1));
    }
    poll(sockets.data(), sockets.size(), static_cast<int>(std::max(patience, {}).count()));
    for (const auto& [socket, wanted, events] : sockets) {
        ares_process_fd(channel, (events & ~POLLOUT) != 0 ? socket : ARES_SOCKET_BAD,
                        (events & POLLOUT) != 0 ? socket : ARES_SOCKET_BAD);
    }
    ares_process_fd(channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);  // its timeouts
}

}  // namespace

Answers exchange(const std::vector<Question>& questions, const std::vector<std::string>& servers,
                 Time deadline) {
    Answers answers;
    for (const Question& question : questions) answers.try_emplace(question);
    std::vector<Query> queries;
    for (auto& [question, answer] : answers) {
        if (is_dns_name(question.name)) queries.push_back({question, answer});
    }
    if (queries.empty() || time_until(deadline).count() <= 0) return answers;

    std::vector<pollfd> sockets;
    Channel channel = open_channel(servers, deadline, sockets);
    if (!channel) return answers;
    for (Query& query : queries) {
        ares_query(channel.get(), query.question.name.c_str(), ns_c_in,
                   static_cast<int>(query.question.type), on_reply, &query);
    }
    while (!std::ranges::all_of(queries, &Query::is_over) && time_until(deadline).count() > 0) {
        advance(channel.get(), sockets, time_until(deadline));
    }
    channel.reset();
    return answers;
}

}  // namespace nearword::dns
