#include "classifier/vectors/sources/word_vectors.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "classifier/files/input_stream.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"
#include "classifier/text/unicode.hpp"
#include "classifier/vectors/search.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_line_bytes = 64 << 10;  // max_dimensions numbers of 60 digits
constexpr std::size_t read_ahead_bytes = 1 << 20;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> other_formats{{
    {"PK\x03\x04", "a zip archive; unpack it and name one of its files"},
    {"BZh9", "packed by bzip2; unpack it, or use gzip, xz or zstd"},
    {"\xBA\x16\x4F\x2F", "a fastText model; import the .vec file that goes with it"},
    {"\xFF\xFE", "UTF-16 text; save it as UTF-8"},
    {"\xFE\xFF", "UTF-16 text; save it as UTF-8"},
}};

template <class Number>
std::optional<Number> number_in(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    Number number{};
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool ends_line(char c) { return c == '\n' || c == '\r'; }
bool is_control(char c) { return is_ascii(c) && c < ' ' && !is_space(c); }

class Reader {
public:
    Reader(FileDescriptor file, const std::string& name) : stream_(std::move(file), name) {
        table_.source = name;
    }

    FloatTable read(std::size_t max_words) && {
        for (const auto& [magic, advice] : other_formats) {
            if (ahead().starts_with(magic)) refuse(fmt::format("this is {}", advice));
        }
        if (ahead().starts_with(byte_order_mark)) taken_ += byte_order_mark.size();
        bool more = next_line();
        if (more && read_header()) {
            binary_ = std::ranges::any_of(ahead().substr(0, 1024), is_control);
            more = next_row();
        }
        for (; more && table_.tokens.size() < max_words; more = next_row()) {
            ++rows_;
            binary_ ? add_binary_row() : add_text_row();
        }
        line_ = 0;
        if (!more && promised_ && rows_ != *promised_) {
            refuse(fmt::format("{}the first line promises {} words, but {} follow",
                               rows_ < *promised_ ? "truncated: " : "", *promised_, rows_));
        }
        if (table_.tokens.empty()) refuse("holds no vectors");
        return std::move(table_);
    }

private:
    [[noreturn]] void refuse(std::string_view cause) const {
        const std::string place = line_ == 0 || binary_ ? "" : fmt::format(":{}", line_);
        throw Failure(Exit::bad_data, fmt::format("{}{}: {}", table_.source, place, cause));
    }

    // More than a line's worth of unread bytes, or all that are left.
    std::string_view ahead() {
        while (!ended_ && buffer_.size() - taken_ <= max_line_bytes) {
            buffer_.erase(0, std::exchange(taken_, 0));
            ended_ = !stream_.read_more(buffer_, read_ahead_bytes);
        }
        return std::string_view(buffer_).substr(taken_);
    }

    // Splits the next line that is not blank into fields_.
    bool next_line() {
        for (fields_.clear(); fields_.empty() && !ahead().empty();) {
            const std::string_view rest = ahead();
            std::string_view line(rest.begin(), std::ranges::find_if(rest, ends_line));
            taken_ += line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1);
            taken_ = std::min(taken_, buffer_.size());
            ++line_;
            if (line.size() > max_line_bytes) refuse("the line is too long to be a word's vector");
            for (line = trimmed(line); !line.empty();) {
                fields_.emplace_back(line.begin(), std::ranges::find_if(line, is_space));
                line = trimmed(line.substr(fields_.back().size()));
            }
        }
        return !fields_.empty();
    }

    bool next_row() {
        if (!binary_) return next_line();
        while (!ahead().empty() && is_space(ahead().front())) ++taken_;
        return !ahead().empty();
    }

    // Takes the dimensions from the first line, and says whether it is word2vec's header.
    bool read_header() {
        const auto dimensions = number_in<std::size_t>(fields_.back());
        if (fields_.size() == 2 && dimensions) promised_ = number_in<std::size_t>(fields_[0]);
        table_.dimensions = promised_ ? dimensions.value_or(0) : fields_.size() - 1;
        if (table_.dimensions == 0 || table_.dimensions > max_dimensions) {
            refuse(fmt::format("expected a word and 1 to {} numbers with spaces between them",
                               max_dimensions));
        }
        vector_.resize(table_.dimensions);
        return promised_.has_value();
    }

    void add_text_row() {
        const std::size_t numbers = fields_.size() - 1;
        if (numbers > vector_.size() && !number_in<double>(fields_[numbers - vector_.size()]))
            return;  // a phrase: one of GloVe's files has a few
        if (numbers != vector_.size())
            refuse(fmt::format("{} numbers, but every row must have {}", numbers, vector_.size()));
        for (std::size_t index = 0; index < numbers; ++index) {
            const auto value = number_in<double>(fields_[index + 1]);
            if (!value || !is_usable(static_cast<float>(*value))) {
                refuse(fmt::format("\"{}\" is not a usable number",
                                   shortened(fields_[index + 1], 40)));
            }
            vector_[index] = static_cast<float>(*value);
        }
        if (valid_utf8(fields_[0]) != fields_[0]) refuse("the word is not UTF-8");
        table_.add({std::string(fields_[0])}, vector_);
    }

    void add_binary_row() {
        std::string_view rest = ahead();
        const std::string_view word = take_until(rest, ' ');
        const std::size_t bytes = vector_.size() * sizeof(float);
        if (rest.size() < bytes) refuse(fmt::format("truncated in word {}", rows_));
        std::memcpy(vector_.data(), rest.data(), bytes);
        if (!std::ranges::all_of(vector_, is_usable))
            refuse(fmt::format("word {} has a value that is not a usable number", rows_));
        table_.add({std::string(word)}, vector_);
        taken_ += word.size() + 1 + bytes;
    }

    InputStream stream_;
    std::string buffer_;
    std::size_t taken_ = 0;
    bool ended_ = false;
    bool binary_ = false;
    std::size_t line_ = 0;
    std::size_t rows_ = 0;
    std::optional<std::size_t> promised_;
    std::vector<std::string_view> fields_;
    std::vector<float> vector_;
    FloatTable table_;
};

}  // namespace

FloatTable read_word_vectors(FileDescriptor file, const std::string& name, std::size_t max_words) {
    return Reader(std::move(file), name).read(max_words);
}

}  // namespace nearword
