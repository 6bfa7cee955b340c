#include "classifier/model/corrections.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "classifier/hashing/hash.hpp"
#include "classifier/mail/address.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/words/tokens.hpp"

namespace nearword {
namespace {

constexpr FileFormat format{"NWCORREC", 1, "corrections file"};

constexpr std::size_t max_sketched_bytes = 4096;
constexpr std::size_t max_footer_bytes = 800;
constexpr std::size_t min_telling_word_bytes = 4;  // shorter ones are in every message
constexpr int min_bins = 8;                        // with fewer, only an exact copy matches

// The pull grows from nothing to full between these. docs/training.md has the measurement.
constexpr double unrelated_likeness = 0.25;
constexpr double variant_likeness = 0.4;

void add(Sketch& sketch, std::uint64_t hash) {
    std::uint16_t& least = sketch.least[hash % sketch.least.size()];
    const auto value = static_cast<std::uint16_t>((hash >> 48U) | 1U);
    if (least == 0 || value < least) least = value;
}

bool starts_footer(std::string_view line) {
    line = trimmed(line);
    return line.size() >= 2 && line.find_first_not_of("-_") == std::string_view::npos;
}

// A list's footer would make its spam resemble its other posts, and a quotation the replies.
std::string own_text(std::string_view text) {
    std::string own;
    while (!text.empty() && own.size() < max_sketched_bytes) {
        const std::string_view line = take_line(text);
        if (text.size() < max_footer_bytes && starts_footer(line)) break;
        if (!line.starts_with('>')) own.append(shortened(line, max_sketched_bytes)) += '\n';
    }
    return own;
}

void add_words(Sketch& sketch, std::string_view text) {
    thread_local Tokens tokens;
    tokens.read(shortened(text, max_sketched_bytes));
    std::array<std::uint64_t, 2> pair{};
    for (const TextToken& token : tokens.list) {
        if (token.kind == TokenKind::mark) continue;
        pair = {pair[1], token.key};
        add(sketch, hash_of(bytes_of(pair)));
        if (token.length >= min_telling_word_bytes) add(sketch, hash_of(tokens.spelling(token)));
    }
}

}  // namespace

Sketch Sketch::of(const Message& message) {
    Sketch sketch{.exact = hash_of(message.text, hash_of(message.subject))};
    add_words(sketch, message.subject);
    add_words(sketch, own_text(message.text));
    for (const Link& link : message.links) {
        sketch.exact = hash_of(link.target, sketch.exact);
        add(sketch, hash_of(host_of(link.target)));
    }
    for (const Attachment& attachment : message.attachments) {
        sketch.exact = hash_of(attachment.name, sketch.exact);
        add(sketch, hash_of(attachment.name));
    }
    // Two blank messages with an "invoice.pdf" have nothing else to tell them apart.
    if (trimmed(message.text).empty() && message.links.empty()) {
        sketch.exact = hash_of(message.header("from"), sketch.exact);
    }
    return sketch;
}

double Sketch::likeness(const Sketch& other) const {
    if (exact == other.exact) return 1;
    std::uint16_t used = 0;
    std::uint16_t different = 0;
    for (std::size_t bin = 0; bin < least.size(); ++bin) {
        used += static_cast<std::uint16_t>((least[bin] | other.least[bin]) != 0);
        different += static_cast<std::uint16_t>(least[bin] != other.least[bin]);
    }
    return used - different < min_bins ? 0 : 1 - static_cast<double>(different) / used;
}

std::string Corrections::seal(std::span<const Correction> corrections) {
    return nearword::seal(format, {bytes_of(corrections)});
}

Corrections::Corrections(const Path& path)
    : file_(SealedFile::open(format, path)), corrections_(file_.array<Correction>(0)) {}

void Corrections::apply(const Message& message, Verdict& verdict, bool with_evidence) const {
    if (corrections_.empty()) return;
    const Sketch sketch = Sketch::of(message);
    double likeness = unrelated_likeness;
    double target = 0;
    for (const Correction& correction : corrections_) {
        if (const double found = sketch.likeness(correction.sketch); found > likeness) {
            likeness = found;
            target = correction.log_odds;
        }
    }
    const double shortfall = target - verdict.log_odds;
    if (shortfall * target <= 0) return;
    const double pull = (likeness - unrelated_likeness) / (variant_likeness - unrelated_likeness);
    const double shift = std::min(pull, 1.0) * shortfall;
    verdict.log_odds += shift;
    if (!with_evidence) return;

    const auto weaker = std::ranges::find_if(verdict.evidence, [&](const Evidence& evidence) {
        return std::abs(evidence.weight) < std::abs(shift);
    });
    verdict.evidence.insert(
        weaker, {.group = "corrections",
                 .feature = fmt::format("{:.0f}% like a message labelled {}", 100 * likeness,
                                        name_of(target > 0 ? Label::spam : Label::ham)),
                 .weight = shift});
}

}  // namespace nearword
