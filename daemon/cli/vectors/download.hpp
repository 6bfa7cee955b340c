// HTTP downloads, through libcurl. It honours https_proxy, no_proxy and SSL_CERT_FILE.
#pragma once

#include <map>
#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

struct HubAnswer {
    long status = 0;
    // Of every step of a redirection, by lower-case name. The first of a name is kept.
    std::map<std::string, std::string> headers;
};

// Writes the body to `file`, trying again while the server is busy or the transfer breaks off.
// `token` may be empty. Throws Failure if no whole answer comes.
HubAnswer download(const std::string& url, const std::string& token, const Path& file);

// 64 hexadecimal digits.
std::string sha256_of(std::string_view bytes);

}  // namespace nearword
