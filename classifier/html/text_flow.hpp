// Sorts the runs of a page's text into what is shown and what is hidden.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "classifier/html/appearance.hpp"
#include "classifier/html/reader.hpp"

namespace nearword::html {

class TextFlow {
public:
    explicit TextFlow(Page& page) : page_(page) {}

    // Returns whether any of it is shown.
    bool add_text(std::string_view source, const Appearance& look);
    void add_gap(Gap gap, const Appearance& look);
    void add_blank_line(const Appearance& look);

    // From here on, text outside the covering element is doubtful, as is all before it.
    void cover_page();
    void set_outside_outlook(bool is_outside) { outside_outlook_ = is_outside; }

    // The area taken so far within boxes that clip, in square pixels.
    [[nodiscard]] double ink() const { return ink_; }

    void finish();

private:
    void add_hidden(std::string_view source, const Appearance& look);
    void cut_to_fit(std::string& text, std::size_t start, const Appearance& look);
    void leave_blank(const Appearance& look, float lines);
    void set_reversed(bool reversed);
    void doubt(std::size_t start);

    Page& page_;
    std::string aside_;                                          // waits for the end of the line
    std::vector<std::pair<std::size_t, std::size_t>> doubtful_;  // ranges of the text
    double ink_ = 0;
    std::size_t blank_lines_ = 0;
    bool line_has_ink_ = false;
    bool was_hidden_ = false;
    bool reversed_ = false;
    bool covered_ = false;
    bool far_down_ = false;
    bool outside_outlook_ = false;
};

}  // namespace nearword::html
