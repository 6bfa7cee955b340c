#include "classifier/html/text_flow.hpp"

#include "classifier/html/blanks.hpp"
#include "classifier/text/direction.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t lines_in_window = 30;
constexpr std::size_t bytes_in_line = 200;
constexpr std::size_t least_doubtful_share = 5;    // one part in so many
constexpr std::size_t least_doubtful_bytes = 400;  // opening words sway even a long text

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

bool TextFlow::add_text(std::string_view source, const Appearance& look) {
    // Most runs are the blanks between tags.
    if (page_.text.ends_with('\n') && !look.aside && !was_hidden_ &&
        skip_blank(source, 0) == source.size())
        return false;
    if (look.sight == Sight::hidden || ink_ >= look.last_ink) {
        add_hidden(source, look);
        return false;
    }
    if (std::exchange(was_hidden_, false)) add_space(page_.hidden_text);
    std::string& text = look.aside ? aside_ : page_.text;
    if (!look.aside && look.reversed != reversed_) set_reversed(look.reversed);
    const std::size_t start = text.size();
    append_text(text, source);
    if (text.size() <= start + 1 && (text.size() <= start || text.back() == ' ')) return false;

    line_has_ink_ = look.last_ink != unbounded;
    if (line_has_ink_) cut_to_fit(text, start, look);
    far_down_ = far_down_ || blank_lines_ >= lines_in_window;
    blank_lines_ = 0;
    const bool is_smeared = look.lines_overlap() && text.size() - start > bytes_in_line;
    if (!look.aside && (look.sight == Sight::doubtful || is_smeared || far_down_ ||
                        outside_outlook_ || (covered_ && !look.covers_page))) {
        doubt(start);
    }
    return true;
}

void TextFlow::add_hidden(std::string_view source, const Appearance& look) {
    was_hidden_ = true;
    append_text(page_.hidden_text, source);
    if (look.takes_room()) add_space(page_.text);
}

// The words that no longer fit into their box are hidden.
void TextFlow::cut_to_fit(std::string& text, std::size_t start, const Appearance& look) {
    std::size_t end = start;
    for (; end < text.size() && ink_ < look.last_ink; ++end) {
        if (starts_character(text[end])) ink_ += look.ink_of_a_letter();
    }
    if (end == text.size()) return;
    const std::size_t space = std::string_view(text).substr(start, end + 1 - start).rfind(' ');
    end = start + (space == std::string_view::npos ? 0 : space + 1);
    add_space(page_.hidden_text);
    page_.hidden_text.append(text, end);
    text.resize(end);
    was_hidden_ = true;
}

void TextFlow::add_gap(Gap gap, const Appearance& look) {
    if (gap == Gap::none) return;
    add_space(page_.hidden_text);
    if (look.aside) return add_space(aside_);
    if (gap == Gap::space) return add_space(page_.text);
    if (reversed_) set_reversed(false);
    if (std::exchange(line_has_ink_, false)) leave_blank(look, 0.5F);
    add_line_break(page_.text);
    if (aside_.empty()) return;
    page_.text += std::exchange(aside_, {});
    add_line_break(page_.text);
}

void TextFlow::add_blank_line(const Appearance& look) {
    add_space(page_.hidden_text);
    if (look.removed || (look.out_of_flow && look.sight == Sight::hidden)) return;
    if (!line_has_ink_) leave_blank(look, 1);
    add_gap(Gap::line, look);
    if (look.sight != Sight::hidden) ++blank_lines_;
}

// The empty rest of a line takes room in a box too.
void TextFlow::leave_blank(const Appearance& look, float lines) {
    if (look.last_ink == unbounded) return;
    ink_ += lines * look.font_size * std::min(look.across.size, look.across.clip_size);
}

void TextFlow::set_reversed(bool reversed) {
    reversed_ = reversed;
    page_.text += reversed ? right_to_left_override : end_of_override;
    // Without this, neighbouring overrides would also change places.
    if (!reversed) page_.text += left_to_right_mark;
}

void TextFlow::doubt(std::size_t start) {
    const bool adjoins = !doubtful_.empty() && start <= doubtful_.back().second + 1;
    if (!adjoins) doubtful_.emplace_back(start, start);
    doubtful_.back().second = page_.text.size();
}

void TextFlow::cover_page() {
    if (std::exchange(covered_, true)) return;
    doubtful_.clear();
    doubt(0);
}

void TextFlow::finish() {
    add_gap(Gap::line, {});
    const std::string_view text = page_.text;
    std::size_t doubtful_bytes = 0;
    for (const auto& [start, end] : doubtful_) doubtful_bytes += end - start;
    if (doubtful_bytes < least_doubtful_bytes &&
        doubtful_bytes * least_doubtful_share < text.size())
        return;
    std::size_t done = 0;
    for (const auto& [start, end] : doubtful_) {
        page_.certain_text += text.substr(done, start - done);
        add_space(page_.certain_text);
        done = end;
    }
    page_.certain_text += text.substr(done);
}

}  // namespace nearword::html
