// Times the mail reader on files held in memory: `bench_read_mail FILE...`, one message a file.
// It also times the splitting of their header blocks, by our code and by mimetic's.
#include <algorithm>
#include <ctime>
#include <vector>

#include <fmt/core.h>
#include <mimetic/mimetic.h>

#include "classifier/files/files.hpp"
#include "classifier/mail/fields.hpp"
#include "classifier/mail/parse.hpp"

namespace {

using namespace nearword;

// CPU microseconds a text, at best of five rounds.
template <class Work>
double microseconds_each(const std::vector<std::string>& texts, Work work) {
    std::clock_t best = 0;
    for (int round = 0; round < 5; ++round) {
        const std::clock_t start = std::clock();
        std::ranges::for_each(texts, work);
        const std::clock_t taken = std::clock() - start;
        best = round == 0 ? taken : std::min(best, taken);
    }
    return 1e6 * static_cast<double>(best) / CLOCKS_PER_SEC / static_cast<double>(texts.size());
}

std::string_view header_block(std::string_view raw) {
    raw = without_file_prefix(raw);
    FieldReader fields(raw);
    while (fields.next()) {
    }
    return raw.substr(0, raw.size() - fields.body().size());
}

void measure(const std::vector<std::string>& messages) {
    double kilobytes = 0;
    std::vector<std::string> headers;
    for (const std::string& raw : messages) {
        kilobytes += static_cast<double>(raw.size()) / 1024 / static_cast<double>(messages.size());
        headers.emplace_back(header_block(raw).substr(0, ReadLimits{}.max_all_header_bytes));
    }
    const double whole = microseconds_each(messages, [](const auto& raw) { parse_message(raw); });
    fmt::print("{:.1f} us a message, {:.2f} us a KB\n", whole, whole / kilobytes);
    fmt::print("splitting headers: {:.1f} us, with mimetic {:.1f} us\n",
               microseconds_each(headers, header_block),
               microseconds_each(headers, [](const std::string& block) {
                   using namespace mimetic;
                   const MimeEntity entity(block.begin(), block.end(),
                                           imBody | imChildParts | imPreamble | imEpilogue);
               }));
}

}  // namespace

int main(int argc, char** argv) try {
    std::vector<std::string> messages(argc - 1);
    std::transform(argv + 1, argv + argc, messages.begin(), read_file);
    if (!messages.empty()) measure(messages);
    return messages.empty() ? 64 : 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 66;
}
