// One socket and its session. For server.cpp alone: Asio is slow to compile, so the two share one
// translation unit.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <netinet/tcp.h>

#include "daemon/log.hpp"
#include "daemon/server/scan_ticket.hpp"
#include "daemon/server/service.hpp"
#include "daemon/server/session.hpp"

namespace nearword {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;
using Socket =
    asio::basic_stream_socket<asio::generic::stream_protocol, asio::io_context::executor_type>;

// What the connections share.
struct Hub {
    Hub(Service& shared, std::size_t threads)
        : service(shared), limits(shared.config()->limits), scoring(threads) {}

    Service& service;
    LimitSettings limits;
    Clock::duration time_for_quick_scans{};  // what is left of it until the next tick
    std::vector<char> incoming = std::vector<char>(256 << 10);  // so an idle socket needs no buffer
    asio::io_context io{1};
    asio::thread_pool scoring;
    asio::thread_pool chores{1};
};

// Every method runs on the network thread. At any time a connection waits for exactly one thing:
// bytes, the end of a write, a scan or a chore.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Connection(Hub& hub, Socket socket, bool is_tcp, std::unique_ptr<Session> session,
               std::string_view protocol, std::size_t& open_count)
        : hub_(hub),
          socket_(std::move(socket)),
          is_tcp_(is_tcp),
          session_(std::move(session)),
          protocol_(protocol),
          open_count_(open_count) {}

    void start() {
        ++open_count_;
        ++hub_.service.counters.open_connections;
        guarded([this] {
            socket_.non_blocking(true);
            set_tcp_option(TCP_NODELAY);
            read();
        });
    }

    [[nodiscard]] bool is_open() const { return socket_.is_open(); }
    [[nodiscard]] bool is_busy() const { return held_ > 0 || !outgoing_.empty(); }

    void enforce_deadlines(Clock::time_point now) {
        guarded([&] {
            if (ticket_ &&
                now - ticket_->started >= std::chrono::milliseconds(hub_.limits.scan_ms)) {
                give_up("no verdict within limits.scan_ms");
            } else if (!ticket_ &&
                       now - active_ >= std::chrono::seconds(hub_.limits.idle_seconds)) {
                close("silent for limits.idle_seconds");
            }
        });
    }

    // A message that is still being scanned gets its answer first.
    void abort() {
        guarded([this] { give_up("the daemon is stopping"); });
        close();
    }

private:
    template <class Work>
    void guarded(const Work& work) {
        if (!is_open()) return;
        try {
            work();
        } catch (const std::exception& error) {
            close(error.what());
        }
    }

    void set_tcp_option(int option) {
        const int on = 1;
        if (is_tcp_) setsockopt(socket_.native_handle(), IPPROTO_TCP, option, &on, sizeof on);
    }

    void await_bytes() {
        socket_.async_wait(Socket::wait_read, [self = shared_from_this()](ErrorCode error) {
            self->guarded([&] { error ? self->close() : self->read(); });
        });
    }

    void read() {
        ErrorCode error;
        const std::size_t count = socket_.read_some(asio::buffer(hub_.incoming), error);
        if (error == asio::error::would_block) return await_bytes();
        if (error && error != asio::error::eof) return close();
        active_ = Clock::now();
        if (error) {
            step_ = session_->finish();
            step_.close = true;
        } else {
            unread_ = {hub_.incoming.data(), count};
            consume();
            unread_ = leftover_ = std::string(unread_);
        }
        // Postfix's next packet may be waiting, under Nagle's rule, for an ACK that no reply will
        // carry. The kernel would send it only after 40 ms.
        if (!has_step()) set_tcp_option(TCP_QUICKACK);
        advance();
    }

    [[nodiscard]] bool has_step() const {
        return !step_.reply.empty() || step_.scan || step_.chore || step_.close;
    }

    void consume() {
        const auto most = static_cast<std::size_t>(hub_.limits.buffered_mb) << 20U;
        const std::size_t offered = unread_.size();
        while (!unread_.empty() && !has_step()) {
            const std::size_t used = hub_.service.counters.buffered_bytes;
            step_ = session_->consume(unread_, most - std::min(most, used));
        }
        // A request that has moved into a scan or a chore is still in memory.
        hold(step_.scan || step_.chore ? held_ + offered : session_->buffered());
    }

    void hold(std::size_t bytes) {
        hub_.service.counters.buffered_bytes += bytes - std::exchange(held_, bytes);
    }

    void advance() {
        while (outgoing_.empty()) {
            if (!has_step()) consume();
            if (step_.scan && step_.scan->is_quick() &&
                hub_.time_for_quick_scans > Clock::duration()) {
                scan_here();
            }
            if (step_.reply.empty()) return begin_to_wait();
            send(std::exchange(step_.reply, {}));
        }
    }

    // Two hand-offs between threads would cost a quarter as much again as a small message does.
    void scan_here() {
        ScanTicket ticket{std::exchange(step_.scan, {})};
        step_.reply += ticket.run().value_or("");
        hub_.time_for_quick_scans -= Clock::now() - ticket.started;
    }

    void begin_to_wait() {
        if (step_.scan) return start_scan(std::exchange(step_.scan, {}));
        if (step_.chore) return hand_off(hub_.chores, std::exchange(step_.chore, {}));
        if (step_.close) {
            if (!step_.complaint.empty()) ++hub_.service.counters.protocol_errors;
            return close(step_.complaint);
        }
        std::string().swap(leftover_);
        await_bytes();
    }

    // Nearly always the socket takes it all at once, which saves a turn of the event loop.
    void send(std::string bytes) {
        active_ = Clock::now();
        ErrorCode seen_again_below;
        const std::size_t sent = socket_.write_some(asio::buffer(bytes), seen_again_below);
        if (sent == bytes.size()) return;
        outgoing_ = std::move(bytes);
        asio::async_write(socket_, asio::buffer(outgoing_) + sent,
                          [self = shared_from_this()](ErrorCode error, std::size_t) {
                              std::string().swap(self->outgoing_);
                              self->guarded([&] { error ? self->close() : self->advance(); });
                          });
    }

    void resume_with(std::string reply) {
        ticket_.reset();
        step_.reply = std::move(reply);
        advance();
    }

    // Runs `work` on `pool`, and sends the reply that it returns, if it returns one.
    template <class Work>
    void hand_off(asio::thread_pool& pool, Work work) {
        asio::post(pool, [work = std::move(work), &io = hub_.io, weak = weak_from_this()] {
            std::optional<std::string> reply;
            std::string failure;
            try {
                reply = work();
                if (!reply) return;
            } catch (const std::exception& error) {
                failure = error.what();
            }
            asio::post(io, [weak, reply = std::move(reply), failure]() mutable {
                const std::shared_ptr<Connection> self = weak.lock();
                if (!self) return;
                self->guarded(
                    [&] { reply ? self->resume_with(std::move(*reply)) : self->close(failure); });
            });
        });
    }

    // The queue holds the ticket weakly, so a message given up on is freed and never scored.
    void start_scan(std::shared_ptr<Scan> scan) {
        ticket_ = std::make_shared<ScanTicket>();
        ticket_->scan = std::move(scan);
        hand_off(hub_.scoring, [weak = std::weak_ptr(ticket_)] {
            const std::shared_ptr<ScanTicket> ticket = weak.lock();
            return ticket ? ticket->run() : std::nullopt;
        });
    }

    void give_up(std::string_view cause) {
        if (!ticket_) return;
        if (auto reply = ticket_->give_up(cause)) resume_with(std::move(*reply));
    }

    void close(const std::string& complaint = {}) {
        if (!is_open()) return;
        ErrorCode ignored;
        socket_.close(ignored);
        session_.reset();
        ticket_.reset();
        hold(0);
        --open_count_;
        --hub_.service.counters.open_connections;
        if (complaint.empty()) return;
        hub_.service.log.add(log_warning,
                             std::string(protocol_) + ": closing a connection: " + complaint);
    }

    Hub& hub_;
    Socket socket_;
    bool is_tcp_;
    std::unique_ptr<Session> session_;
    std::string_view protocol_;
    std::size_t& open_count_;  // of its listener

    Step step_;                // what is left to do of the session's latest step
    std::string_view unread_;  // bytes that the session has not consumed
    std::string leftover_;     // holds them between reads
    std::string outgoing_;
    std::shared_ptr<ScanTicket> ticket_;
    std::size_t held_ = 0;  // our share of Counters::buffered_bytes
    Clock::time_point active_ = Clock::now();
};

}  // namespace nearword
