#include "daemon/server/server.hpp"

#include <array>
#include <list>
#include <thread>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fmt/core.h>

#include "daemon/config/endpoint.hpp"
#include "daemon/server/connection.hpp"

namespace nearword {
namespace {

// One timer serves every deadline, which saves system calls on each message.
constexpr std::chrono::milliseconds tick_interval{50};

using Protocol = asio::generic::stream_protocol;
using Acceptor = asio::basic_socket_acceptor<Protocol, asio::io_context::executor_type>;

Peer peer_of(Socket& socket, const Protocol::endpoint& remote) {
    if (remote.protocol().family() == AF_UNIX) {
        ucred credentials{};
        socklen_t size = sizeof credentials;
        if (getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) {
            throw system_failure(Exit::system, "SO_PEERCRED");
        }
        return {.uid = credentials.uid};
    }
    std::array<char, NI_MAXHOST> host{};
    getnameinfo(remote.data(), remote.size(), host.data(), host.size(), nullptr, 0, NI_NUMERICHOST);
    return {.address = host.data()};
}

struct Entrance {
    Listener listener;
    Acceptor acceptor;
    Protocol::endpoint remote;
    std::size_t open_count = 0;
    bool paused = false;
    Clock::time_point next_warning;
};

}  // namespace

class Server::Loop {
public:
    Loop(Service& service, std::vector<Listener> listeners, std::size_t threads)
        : hub_(service, threads) {
        for (Listener& listener : listeners) {
            Acceptor acceptor(hub_.io, Protocol(AF_UNSPEC, 0), dup(listener.socket.get()));
            listener.socket = FileDescriptor();
            accept(entrances_.emplace_back(Entrance{std::move(listener), std::move(acceptor)}));
        }
        tick();
        thread_ = std::thread([this] { hub_.io.run(); });
    }

    ~Loop() {
        stop_requested_ = true;
        thread_.join();
        hub_.scoring.join();
        hub_.chores.join();
    }

    void probe(std::function<void()> alive) {
        asio::post(hub_.io, [this, alive = std::move(alive)] { asio::post(hub_.scoring, alive); });
    }

private:
    void accept(Entrance& entrance) {
        entrance.paused = false;
        entrance.acceptor.async_accept(entrance.remote, [this, &entrance](ErrorCode error,
                                                                          Socket socket) {
            try {
                if (error == asio::error::operation_aborted) return;
                if (error) throw boost::system::system_error(error);
                admit(entrance, std::move(socket));
                if (entrance.acceptor.is_open()) accept(entrance);
            } catch (const std::exception& failure) {
                entrance.paused = true;  // out of descriptors or memory: try again at the next tick
                warn(entrance, fmt::format("cannot accept a connection: {}", failure.what()));
            }
        });
    }

    void admit(Entrance& entrance, Socket socket) {
        const Peer peer = peer_of(socket, entrance.remote);
        const std::shared_ptr<const Config> config = hub_.service.config();
        hub_.limits = config->limits;
        if (!peer.uid && !in_networks(peer.address, config->server.clients)) {
            return refuse(entrance, peer.address + " is not in server.clients");
        }
        if (entrance.open_count >= static_cast<std::size_t>(hub_.limits.connections)) {
            return refuse(entrance, "limits.connections is reached");
        }
        ++hub_.service.counters.connections;
        connections_.push_back(std::make_shared<Connection>(
            hub_, std::move(socket), !peer.uid, entrance.listener.open_session(peer),
            entrance.listener.protocol, entrance.open_count));
        connections_.back()->start();
    }

    void refuse(Entrance& entrance, const std::string& cause) {
        ++hub_.service.counters.connections_refused;
        warn(entrance, "refusing a connection: " + cause);
    }

    // At most once a second, so that a flood does not push other lines out of the log.
    void warn(Entrance& entrance, const std::string& text) {
        if (Clock::now() < entrance.next_warning) return;
        entrance.next_warning = Clock::now() + std::chrono::seconds(1);
        hub_.service.log.add(log_warning, entrance.listener.protocol + ": " + text);
    }

    void tick() {
        const Clock::time_point now = Clock::now();
        hub_.limits = hub_.service.config()->limits;
        hub_.time_for_quick_scans = tick_interval / 2;  // under more load, the pool takes the rest
        for (const auto& connection : connections_) connection->enforce_deadlines(now);
        // One more tick follows the first, for a connection accepted as its listener closed.
        const bool was_stopping = stopping_since_.has_value();
        if (stop_requested_) drain(now);
        std::erase_if(connections_, [](const auto& connection) { return !connection->is_open(); });
        if (was_stopping && connections_.empty()) return;
        for (Entrance& entrance : entrances_) {
            if (entrance.paused && entrance.acceptor.is_open()) accept(entrance);
        }
        timer_.expires_at(now + tick_interval);
        timer_.async_wait([this](ErrorCode) { tick(); });
    }

    void drain(Clock::time_point now) {
        if (!stopping_since_) stopping_since_ = now;
        const Clock::duration waited = now - *stopping_since_;
        ErrorCode ignored;
        for (Entrance& entrance : entrances_) entrance.acceptor.close(ignored);
        for (const auto& connection : connections_) {
            if (waited >= (connection->is_busy() ? busy_grace : silent_grace)) connection->abort();
        }
    }

    Hub hub_;
    std::list<Entrance> entrances_;
    std::vector<std::shared_ptr<Connection>> connections_;
    asio::steady_timer timer_{hub_.io};
    std::atomic<bool> stop_requested_ = false;
    std::optional<Clock::time_point> stopping_since_;
    std::thread thread_;
};

Server::Server(Service& service, std::vector<Listener> listeners, std::size_t scoring_threads)
    : loop_(std::make_unique<Loop>(service, std::move(listeners), scoring_threads)) {}

Server::~Server() = default;

void Server::probe(std::function<void()> alive) { loop_->probe(std::move(alive)); }

}  // namespace nearword
