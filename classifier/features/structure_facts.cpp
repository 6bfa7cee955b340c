#include <algorithm>
#include <array>

#include "classifier/attachments/file_kind.hpp"
#include "classifier/features/facts.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_attachments_read = 10;
constexpr std::size_t max_traits = 120;
constexpr std::size_t compared_bytes = 1500;
constexpr std::size_t min_compared_words = 40;  // "view this in a browser" is no disagreement

bool can_run_code(std::string_view ending) {
    constexpr std::array<std::string_view, 28> endings{
        "exe", "scr", "pif", "bat",  "cmd",  "cpl",  "msi", "msix", "dll", "lnk",
        "vbs", "vbe", "jse", "wsf",  "hta",  "ps1",  "reg", "jar",  "iso", "img",
        "vhd", "chm", "xll", "docm", "xlsm", "pptm", "one", "shtml"};
    return std::ranges::find(endings, ending) != endings.end();
}

void add_attachments(Features& features, const Message& message) {
    std::size_t count = 0;
    for (const Attachment& attachment : message.attachments) {
        const std::string_view name = trimmed(attachment.name);
        const std::string ending = ending_of(name);
        // Source archives hold scripts, but few hold just one.
        const bool is_lone_script =
            ending == "js" && attachment.type.empty() && message.attachments.size() <= 3;
        if (can_run_code(ending) || is_lone_script) features.add_signal(Signal::risky_attachment);
        if (++count > max_attachments_read) continue;
        features.add_fact(Group::structure, "attachment", ending);
        features.add_words(Group::structure, "attachment name", name, 4);
    }
}

// Typing, hyphens and foreign words pass for the milder disguises, so those count for less.
float suspicion_of(Disguise disguise) {
    return disguise <= Disguise::other_alphabet ? 1.0F
           : disguise <= Disguise::spacing      ? 0.6F
                                                : 0.2F;
}

void add_disguises(Features& features) {
    float suspicion = 0;
    std::size_t words = 0;
    std::array<std::size_t, static_cast<std::size_t>(Disguise::misspelling) + 1> counts{};
    for (const Term& term : features.words()) {
        const TextToken& token = features.token(term);
        words += token.is_word() ? 1 : 0;
        if (token.disguise == Disguise::none) continue;
        suspicion += suspicion_of(token.disguise);
        ++counts.at(static_cast<std::size_t>(token.disguise));
    }
    for (std::size_t kind = 1; kind < counts.size(); ++kind) {
        if (counts.at(kind) == 0) continue;
        features.add_fact(Group::structure, "words disguised by",
                          name_of(static_cast<Disguise>(kind)));
    }
    if (suspicion >= 1.5F + static_cast<float>(std::min<std::size_t>(words, 400)) / 40) {
        features.add_signal(Signal::disguised_words);
    }
}

void compare_alternative(Features& features, const Message& message) {
    if (message.alternative_text.empty() ||
        !std::ranges::binary_search(message.traits, "part:multipart/alternative")) {
        return;
    }
    thread_local Tokens alternative;
    alternative.read(shortened(message.alternative_text, compared_bytes));
    std::size_t words = 0;
    std::size_t shared = 0;
    for (const TextToken& token : alternative.list) {
        if (token.kind != TokenKind::word || !token.after_space || token.length < 4) continue;
        ++words;
        shared += features.has_word(token.key) ? 1 : 0;
    }
    if (words >= min_compared_words && 4 * shared < words)
        features.add_signal(Signal::parts_disagree);
}

void add_capitals(Features& features, std::string_view kind, std::string_view text) {
    text = text.substr(0, compared_bytes);
    int capitals = 0;
    int letters = 0;
    for (const char c : text) {
        capitals += static_cast<int>(static_cast<unsigned char>(c - 'A') < 26);
        letters += static_cast<int>(static_cast<unsigned char>((c | ' ') - 'a') < 26);
    }
    if (letters >= 8 && 6 * capitals >= letters) {
        features.add_fact(Group::structure, kind, 3 * capitals >= 2 * letters ? "most" : "many");
    }
}

}  // namespace

void add_structure_facts(Features& features, const Message& message) {
    add_disguises(features);
    compare_alternative(features, message);
    add_attachments(features, message);
    add_capitals(features, "capitals in the subject", message.subject);
    add_capitals(features, "capitals in the text", message.text);
    if (!message.hidden_text.empty()) {
        features.add_count(Group::structure, "bytes of hidden text", message.hidden_text.size());
    }
    std::size_t count = 0;
    for (const std::string& trait : message.traits) {
        if (trait == "text:backwards") features.add_signal(Signal::disguised_words);
        if (trait == "auth:dmarc=fail") features.add_signal(Signal::failed_dmarc);
        if (trait == "attached:script" || trait == "attached:password")
            features.add_signal(Signal::risky_attachment);
        if (++count <= max_traits) features.add_fact(Group::structure, trait, {});
    }
}

}  // namespace nearword
