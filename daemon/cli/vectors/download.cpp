#include "daemon/cli/vectors/download.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <curl/curl.h>
#include <fmt/format.h>

#include "classifier/support/ascii.hpp"
#include "classifier/support/sha256.hpp"
#include "classifier/support/shared_library.hpp"
#include "daemon/cli/progress.hpp"

namespace nearword {
namespace {

constexpr long max_connect_seconds = 20;
constexpr long max_silent_seconds = 60;

std::size_t note_header(char* bytes, std::size_t /*one*/, std::size_t size, void* response) {
    std::string_view line(bytes, size);
    const std::string name = lowered(take_until(line, ':'));
    static_cast<HubAnswer*>(response)->headers.try_emplace(name, trimmed(line));
    return size;
}

int show_progress(void* bar, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                  curl_off_t /*sent*/) {
    if (total > 1 << 20)  // not a redirection's own small body
        static_cast<ProgressBar*>(bar)->show(static_cast<double>(done) /
                                             static_cast<double>(total));
    return 0;
}

}  // namespace

HubAnswer download(const std::string& url, const Path& file) {
    const SharedLibrary curl("libcurl.so.4", "install libcurl4");
    const std::unique_ptr<CURL, void (*)(CURL*)> handle(NEARWORD_FUNCTION(curl, curl_easy_init)(),
                                                        NEARWORD_FUNCTION(curl, curl_easy_cleanup));
    const std::unique_ptr<FILE, int (*)(FILE*)> body(std::fopen(file.c_str(), "wbe"), std::fclose);
    if (!body) throw system_failure(Exit::cannot_create, file);

    HubAnswer response;
    ProgressBar bar(url.substr(url.rfind('/') + 1));
    std::array<char, CURL_ERROR_SIZE> error{};
    const auto set = [&](CURLoption option, auto value) {
        NEARWORD_FUNCTION(curl, curl_easy_setopt)(handle.get(), option, value);
    };
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_USERAGENT, "nearword/" NEARWORD_VERSION);
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
    set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
    set(CURLOPT_CONNECTTIMEOUT, max_connect_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, max_silent_seconds);
    set(CURLOPT_ERRORBUFFER, error.data());
    set(CURLOPT_WRITEDATA, body.get());
    set(CURLOPT_HEADERFUNCTION, note_header);
    set(CURLOPT_HEADERDATA, &response);
    set(CURLOPT_XFERINFOFUNCTION, show_progress);
    set(CURLOPT_XFERINFODATA, &bar);
    set(CURLOPT_NOPROGRESS, 0L);
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);

    const CURLcode result = NEARWORD_FUNCTION(curl, curl_easy_perform)(handle.get());
    if (std::fflush(body.get()) != 0 || std::ferror(body.get()) != 0)
        throw system_failure(Exit::io, file);
    if (result != CURLE_OK)
        throw Failure(Exit::unavailable, fmt::format("{}: {}", url, error.data()));
    NEARWORD_FUNCTION(curl, curl_easy_getinfo)
    (handle.get(), CURLINFO_RESPONSE_CODE, &response.status);
    return response;
}

std::string sha256_of(std::string_view bytes) {
    const std::string hash = Sha256().add(bytes).finish();
    return fmt::format("{:02x}",
                       fmt::join(std::vector<unsigned char>(hash.begin(), hash.end()), ""));
}

}  // namespace nearword
