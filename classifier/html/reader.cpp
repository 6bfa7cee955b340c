#include "classifier/html/reader.hpp"

#include <bitset>
#include <optional>
#include <utility>

#include "classifier/html/entities.hpp"
#include "classifier/html/open_elements.hpp"
#include "classifier/html/stylesheet.hpp"
#include "classifier/html/text_flow.hpp"
#include "classifier/html/tokenizer.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/plain_text.hpp"
#include "classifier/text/scan.hpp"
#include "classifier/text/unicode.hpp"

namespace nearword::html {
namespace {

constexpr std::size_t max_link_text_bytes = 200;
constexpr std::size_t max_bytes_read_twice = 512 << 10;
constexpr std::size_t usual_text_bytes = 1000;
constexpr Colour link_colour = 0x0000EE;

// One pass over a document.
class Reader {
public:
    Reader(std::string_view source, Stylesheet& sheet, std::size_t max_links, Page& page)
        : tokens_(source), sheet_(sheet), max_links_(max_links), page_(page) {}

    void read(bool learn_rules) {
        learn_rules_ = learn_rules;
        page_.text.reserve(usual_text_bytes);
        doubt_page_colour();
        for (Token token; (token = tokens_.next()).kind != Token::Kind::end;) {
            if (token.kind == Token::Kind::text) add_text(token.text);
            if (token.kind == Token::Kind::start_tag) start(token);
            if (token.kind == Token::Kind::end_tag) end(token.tag);
            if (link_ && !elements_.is_open(tag("a"))) finish_link();
        }
        finish_link();
        page_.traits.reserve(used_.count());
        for (std::size_t id = 0; id < known_tags.size(); ++id) {
            if (used_[id]) page_.traits.push_back(std::string("tag:").append(known_tags[id].name));
        }
    }

    // Whether rules came after text that they may apply to.
    [[nodiscard]] bool has_late_rules() const { return has_late_rules_; }

private:
    void add_text(std::string_view source) {
        const Appearance& look = elements_.appearance_of_content();
        if (!look.hides_text) {
            if (std::exchange(was_hidden_, false)) add_space(page_.hidden_text);
            return append_text(page_.text, source);
        }
        was_hidden_ = true;
        append_text(page_.hidden_text, source);
        // Text in the colour of the page still parts the words on either side.
        if (!look.removed && (look.invisible || blends_in(look.colour, look.background))) {
            add_space(page_.text);
        }
    }

    void start(const Token& token) {
        const TagId element = token.tag;
        const Layout layout = known_tags[element].layout;
        used_.set(element);
        if (layout == Layout::raw_text) return read_raw_text(element);
        if (layout == Layout::line_break) return part_text(layout);
        if (layout == Layout::empty) return read_empty_element(token);
        const bool is_stray = (layout == Layout::cell || layout == Layout::table_part) &&
                              !elements_.is_open(tag("table"));
        if (layout == Layout::ignored || is_stray) return;
        if (element == unknown_tag && token.self_closing) return;
        if ((element == tag("body") || element == tag("html")) && elements_.is_open(element)) {
            // A browser takes some of a second one's attributes for the first.
            elements_.appearance().background = unknown_colour;
            return part_text(layout);
        }

        elements_.open(element);
        apply_style(element, token.attributes);
        part_text(layout);
        if (token.attributes == nullptr) return;
        if (element == tag("form")) add_link(token.attributes->target);
        if (element == tag("a")) {
            finish_link();
            if (add_link(token.attributes->target)) {
                link_ = {page_.links.size() - 1, page_.text.size()};
            }
        }
    }

    void end(TagId element) {
        if (element == tag("body") || element == tag("html")) return;  // what follows is shown too
        const bool was_removed = elements_.appearance().removed;
        const bool closed = elements_.close(element);
        if (closed && was_removed) return add_space(page_.hidden_text);
        if (closed || element == tag("p") || element == tag("br")) {
            part_text(known_tags[element].layout);
        }
    }

    void part_text(Layout layout) {
        if (layout == Layout::inline_text) return;
        add_space(page_.hidden_text);
        if (elements_.appearance().removed) return;
        layout == Layout::cell ? add_space(page_.text) : add_line_break(page_.text);
    }

    void apply_style(TagId element, const Attributes* attributes) {
        const bool is_template = element == tag("template");
        if (attributes == nullptr && !is_template && !sheet_.has_rules_for(element)) return;
        Style style;
        if (is_template) style.set(Property::undisplayed, 1, attribute_rank);
        sheet_.apply_tag_rules(element, style);
        if (attributes != nullptr) {
            read_presentation(element, *attributes, style);
            sheet_.apply_named_rules(element, attributes->classes, attributes->id, style);
            style.read_declarations(attributes->style, inline_rank);
        }
        if (!style.empty()) elements_.appearance().apply(style);
    }

    static void read_presentation(TagId element, const Attributes& attributes, Style& style) {
        const auto set = [&](Property property, std::int32_t value) {
            style.set(property, value, attribute_rank);
        };
        if (attributes.hidden.data() != nullptr) set(Property::undisplayed, 1);
        if (element == tag("a") && !attributes.target.empty()) set(Property::colour, link_colour);
        if (element == tag("font") && !attributes.size.empty())
            set(Property::font_size, usual_font_size);
        if ((element == tag("font") || element == tag("body")) && !attributes.colour.empty()) {
            set(Property::colour, parse_colour(attributes.colour));
        }
        if (!attributes.background_colour.empty()) {
            set(Property::background, parse_colour(attributes.background_colour));
        }
        if (!attributes.background_image.empty()) set(Property::has_picture, 1);
    }

    void read_raw_text(TagId element) {
        const std::string_view content = tokens_.take_raw_text(element);
        if (element == tag("title")) {
            add_alternative(content);
        } else if (element == tag("textarea") || element == tag("xmp") ||
                   element == tag("plaintext")) {
            part_text(Layout::block);
            add_text(content);
            part_text(Layout::block);
        } else if (element == tag("style") && learn_rules_) {
            const std::size_t known_rules = sheet_.rule_count();
            sheet_.read(content);
            if (sheet_.rule_count() > known_rules && !page_.text.empty()) has_late_rules_ = true;
            doubt_page_colour();
        }
    }

    void doubt_page_colour() {
        if (sheet_.has_unread_background()) elements_.appearance().background = unknown_colour;
    }

    void read_empty_element(const Token& token) {
        if (token.attributes == nullptr) return;
        if (token.tag == tag("img")) add_alternative(token.attributes->alt);
        if (token.tag == tag("img") || token.tag == tag("area")) add_link(token.attributes->target);
    }

    void add_alternative(std::string_view source) {
        add_line_break(page_.alternative_text);
        append_text(page_.alternative_text, source);
    }

    bool add_link(std::string_view target) {
        if (page_.links.size() >= max_links_ || elements_.appearance().removed) return false;
        target = trimmed(target);
        if (target.empty() || target.front() == '#' || starts_ignoring_case(target, "cid:") ||
            starts_ignoring_case(target, "data:image/")) {
            return false;
        }
        std::string address = attribute_text(shortened(target, max_link_bytes));
        if (find_where(address, 0, [](Bytes here, Bytes) { return here < ' '; }) < address.size()) {
            std::erase_if(address, [](unsigned char c) { return c < ' '; });  // as browsers do
        }
        page_.links.push_back({std::move(address), {}});
        return true;
    }

    void finish_link() {
        if (!link_) return;
        const std::string_view text = page_.text;
        const std::string_view shown = text.substr(std::min(text.size(), link_->text_start));
        std::string& label = page_.links[link_->index].text;
        label = trimmed(shortened(shown, max_link_text_bytes));
        std::ranges::replace(label, '\n', ' ');
        link_.reset();
    }

    struct OpenLink {
        std::size_t index;
        std::size_t text_start;
    };

    Tokenizer tokens_;
    Stylesheet& sheet_;
    std::size_t max_links_;
    Page& page_;
    OpenElements elements_;
    std::optional<OpenLink> link_;
    std::bitset<known_tags.size()> used_;
    bool learn_rules_ = true;
    bool has_late_rules_ = false;
    bool was_hidden_ = false;
};

}  // namespace

Page read_page(std::string_view source, std::size_t max_links) {
    Stylesheet sheet;
    Page page;
    Reader first(source, sheet, max_links, page);
    first.read(true);
    if (first.has_late_rules() && source.size() <= max_bytes_read_twice) {
        page = {};
        Reader(source, sheet, max_links, page).read(false);
    }
    return page;
}

}  // namespace nearword::html
