#include "daemon/review/shading.hpp"

#include <algorithm>
#include <unordered_map>

#include "classifier/support/ascii.hpp"
#include "classifier/words/words.hpp"

namespace nearword {
namespace {

using Weights = std::unordered_map<std::string, Shaded>;

// A feature of several words gives each an equal part. One in brackets is a sum, not a word.
Weights weights_of(std::span<const Evidence> evidence) {
    Weights weights;
    for (const Evidence& piece : evidence) {
        const bool of_text = piece.group.ends_with("words") || piece.group == "disguises";
        if (!of_text || piece.feature.starts_with('(')) continue;
        const std::vector<std::string> words = words_of(piece.feature);
        for (const std::string& word : words) {
            Shaded& shaded = weights[word];
            shaded.weight += piece.weight / words.size();
            if (shaded.via.empty()) shaded.via = piece.via;
        }
    }
    return weights;
}

class Shader {
public:
    Shader(std::string_view text, Weights weights) : text_(text), weights_(std::move(weights)) {}

    std::vector<Shaded> run() && {
        for (std::size_t start = 0; start < text_.size();) {
            const std::size_t end = std::min(text_.find_first_of(" \t\n", start), text_.size());
            shade_run(start, end);
            start = end + 1;
        }
        if (done_ < text_.size()) pieces_.push_back({text_.substr(done_)});
        return std::move(pieces_);
    }

private:
    // A run of text without spaces holds many words in Chinese, and punctuation anywhere.
    void shade_run(std::size_t start, std::size_t end) {
        const std::string run = lowered(text_.substr(start, end - start));
        std::size_t searched = 0;
        for (const std::string& word : words_of(run)) {
            const auto known = weights_.find(word);
            if (known == weights_.end()) continue;
            const std::size_t at = run.find(word, searched);
            // Folding changed its spelling, so we cannot tell which part of the run it was.
            if (at == std::string::npos) return mark(start + searched, end, known->second);
            mark(start + at, start + at + word.size(), known->second);
            searched = at;
        }
    }

    void mark(std::size_t start, std::size_t end, const Shaded& word) {
        if (start > done_) pieces_.push_back({text_.substr(done_, start - done_)});
        start = std::max(start, done_);  // pairs of Chinese characters overlap
        if (start >= end) return;
        pieces_.push_back({text_.substr(start, end - start), word.weight, word.via});
        done_ = end;
    }

    std::string_view text_;
    Weights weights_;
    std::vector<Shaded> pieces_;
    std::size_t done_ = 0;
};

}  // namespace

std::vector<Shaded> shade(std::string_view text, std::span<const Evidence> evidence) {
    return Shader(text, weights_of(evidence)).run();
}

}  // namespace nearword
