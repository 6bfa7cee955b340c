#include "classifier/text/plain_text.hpp"

#include <unicode/uchar.h>

#include "classifier/text/ascii.hpp"
#include "classifier/text/direction.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword {
namespace {

std::size_t quote_depth(std::string_view line) {
    return std::min(line.size(), line.find_first_not_of('>'));
}

// Returns a view of `source` if it has no ">From ", and otherwise of `storage`.
std::string_view unquoted(std::string_view source, std::string& storage) {
    std::size_t done = 0;
    for (std::size_t at = 0; (at = find_pair(source, at, '>', 'F')) < source.size(); ++at) {
        if (!source.substr(at).starts_with(">From ")) continue;
        const std::string_view before = source.substr(done, at - done);
        storage += before.substr(0, before.find_last_not_of('>') + 1);
        done = at + 1;
    }
    return done == 0 ? source : storage.append(source.substr(done));
}

void append_fixed(std::string& text, std::string_view source) {
    const std::size_t start = text.size();
    text.resize(start + source.size() + 2);
    char* out = text.data() + start;
    while (!source.empty()) {
        // Lines that need no change are copied together.
        const std::size_t stop = find_where(source, 0, [](Bytes here, Bytes next) {
            return (here == '\r') | ((here <= ' ') & (next == '\n'));
        });
        std::size_t end = stop;
        while (end > 0 && static_cast<unsigned char>(source[end - 1]) <= ' ') --end;
        out = std::copy_n(source.data(), end, out);

        const std::size_t resume = skip_blank(source, stop);
        if (resume == source.size()) break;
        const std::string_view gap = source.substr(end, resume - end);
        const std::size_t last_break = gap.rfind('\n');
        if (last_break == std::string_view::npos) {
            *out++ = ' ';  // a stray CR
            source.remove_prefix(resume);
            continue;
        }
        if (gap.find('\n') != last_break) *out++ = '\n';
        *out++ = '\n';
        source.remove_prefix(end + last_break + 1);
    }
    text.resize(out - text.data());
}

std::string unflowed(std::string_view source, bool delete_space) {
    std::string text;
    text.reserve(source.size());
    bool continues = false;
    std::size_t last_depth = 0;
    while (!source.empty()) {
        std::string_view line = take_line(source);
        const std::size_t depth = quote_depth(line);
        const bool joins = continues && depth == last_depth && line.size() > depth;
        if (!joins && !text.empty()) text += '\n';
        if (!joins && depth > 0) text.append(depth, '>') += ' ';
        line.remove_prefix(depth);
        if (line.starts_with(' ')) line.remove_prefix(1);  // space-stuffing
        continues = line.ends_with(' ') && line != "-- ";
        if (continues && delete_space) line.remove_suffix(1);
        text += line;
        last_depth = depth;
    }
    return text;
}

// Where the address that holds the ":/" or "w." at `mark` starts, or npos if it is in none.
std::size_t start_of_link(std::string_view text, std::size_t mark) {
    for (const std::string_view lead : {"https:/", "http:/", "ftp:/", "www."}) {
        if (mark + 2 < lead.size()) continue;
        const std::size_t start = mark + 2 - lead.size();
        if (!starts_ignoring_case(text.substr(start), lead)) continue;
        const bool within_word =
            start > 0 && (is_letter(text[start - 1]) || text[start - 1] == '@');
        if (lead != "www." || !within_word) return start;
    }
    return std::string_view::npos;
}

// Each run of spaces and of characters that take no room becomes its first space, or nothing.
void squeeze(std::string& text) {
    char* out = text.data();
    bool after_space = false;
    const char* after_mark = nullptr;
    for (std::string_view rest = text; !rest.empty();) {
        if (is_ascii(rest.front())) {
            const bool space = rest.front() <= ' ';
            *out = rest.front();
            out += space && after_space ? 0 : 1;
            after_space = space;
            rest.remove_prefix(1);
            continue;
        }
        const char* const start = rest.data();
        const auto character = static_cast<UChar32>(take_character(rest));
        const auto category = U_GET_GC_MASK(character);
        if ((category & U_GC_CF_MASK) != 0) {
            // Of a run of overrides the last is kept, for put_in_reading_order().
            const std::string_view mark(start, rest.data());
            if (mark != right_to_left_override && mark != end_of_override) continue;
            if (out == after_mark) out -= mark.size();
            after_mark = out = std::copy(start, rest.data(), out);
            continue;
        }
        const bool space = (category & U_GC_Z_MASK) != 0;
        if (!space || !after_space) out = std::copy(start, rest.data(), out);
        after_space = space;
    }
    text.resize(out - text.data());
}

}  // namespace

void append_plain_text(std::string& text, std::string_view source, LineFormat format) {
    std::string storage;
    source = unquoted(source, storage);
    if (format == LineFormat::fixed) return append_fixed(text, source);
    append_fixed(text, unflowed(source, format == LineFormat::flowed_deleting_space));
}

void find_bare_links(std::string_view text, std::vector<Link>& links, std::size_t max_links) {
    for (std::size_t at = 0; links.size() < max_links; ++at) {
        at = find_where(text, at, [](Bytes here, Bytes next) {
            return ((here == ':') & (next == '/')) | (((here | 0x20) == 'w') & (next == '.'));
        });
        if (at == text.size()) return;
        const std::size_t start = start_of_link(text, at);
        if (start == std::string_view::npos) continue;
        const std::size_t end = find_where(text, at, [](Bytes here, Bytes) {
            return (here <= ' ') | (here > '~') | (here == '<') | (here == '>') | (here == '"');
        });
        std::string_view target = text.substr(start, std::min(end - start, max_link_bytes));
        target = target.substr(0, target.find_last_not_of(".,;:!?)]}'*") + 1);
        if (start + target.size() > at + 3) links.push_back({std::string(target), {}});
        at = end;
    }
}

bool fit_text(std::string& text, std::size_t max_bytes) {
    if (text.size() > max_bytes) squeeze(text);
    text.erase(0, skip_blank(text, 0));
    text.resize(trimmed(text).size());
    if (text.size() <= max_bytes) return false;
    const std::size_t tail = shortened(text, text.size() - max_bytes / 4).size();
    const std::size_t room = max_bytes - std::min(max_bytes, text.size() - tail + 1);
    // A new string, so that the memory of the whole is returned.
    text = std::string(shortened(text, room)) + '\n' + text.substr(tail);
    return true;
}

}  // namespace nearword
