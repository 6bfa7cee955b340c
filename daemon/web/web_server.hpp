// Serves the review page, its API, /metrics and /health over HTTP/1.1.
//
// It has threads of its own at a low priority, and shares no lock with the milter for longer
// than it takes to copy a pointer. What the context points to must outlive it.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>

#include "classifier/files/files.hpp"
#include "daemon/web/context.hpp"

namespace nearword {

class WebServer {
public:
    static constexpr std::size_t max_connections = 64;  // a further one closes the oldest
    static constexpr std::size_t max_header_bytes = 16 << 10;
    static constexpr std::size_t max_body_bytes = 16 << 20;  // read only after the token is checked
    static constexpr std::chrono::seconds patience{30};      // for a request or a reply to pass

    // The socket is TCP or Unix, and listening already.
    WebServer(FileDescriptor listening_socket, WebContext context);
    ~WebServer();  // finishes the requests that are being answered

private:
    class Listener;
    std::unique_ptr<Listener> listener_;
};

}  // namespace nearword
