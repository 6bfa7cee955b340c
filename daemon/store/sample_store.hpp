// The labelled samples: the source of truth that every model is derived from.
//
// A sample is a message's extracted content under its identity; sample_labels.hpp says who called
// it what. Any number of processes may have the store open. Callers wrap changes in a Transaction.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "classifier/mail/message.hpp"
#include "classifier/mailbox/sources.hpp"
#include "daemon/store/sqlite.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

using SampleId = std::int64_t;

// A sample without content stays as a mark, so that its mailbox does not bring it back.
enum class Custody { held, evicted, forgotten };

struct Sample {
    SampleId id = 0;
    Custody custody = Custody::held;
};

struct SampleContent {
    std::string identity;
    std::string bytes;
    std::int64_t arrived = 0;

    static SampleContent of(const Message& message, std::int64_t arrived);
};

// What an earlier run found in a file, or in a stretch of an mbox.
struct KnownFile {
    std::string identity;
    bool flagged = false;  // it carries our spam flag
    std::optional<Sample> sample;
};
using KnownFiles = std::unordered_map<std::uint64_t, KnownFile>;  // by RawMessage::stamp

class SampleStore {
public:
    enum class Mode { real, rehearsal };  // a rehearsal works on a copy in memory, without content

    explicit SampleStore(const StateDirectory& state, Mode mode = Mode::real);
    explicit SampleStore(const Path& file);

    [[nodiscard]] std::size_t size();  // in any custody
    [[nodiscard]] std::optional<Sample> find(std::string_view identity);
    [[nodiscard]] std::string identity(SampleId sample);
    [[nodiscard]] Message content(SampleId sample);

    // Stores it unless its identity is known. Copies may differ in the headers of relays; with
    // `may_replace`, the same one is kept in whatever order they come.
    Sample add(const SampleContent& content, bool may_replace);
    void revive(SampleId sample, const SampleContent& content);

    // Deletes content and labels.
    void drop(SampleId sample, Custody mark);
    void forget(std::string_view identity);

    [[nodiscard]] KnownFiles known_files();
    void remember_file(std::uint64_t stamp, const KnownFile& file);
    void forget_file(std::uint64_t stamp);

    [[nodiscard]] std::vector<LabelledWord> known_words();
    void set_known_word(const LabelledWord& word);
    bool forget_known_word(std::string_view word);

    // Counts changes of labels, so that a model can say which it has learned.
    [[nodiscard]] std::int64_t revision();
    std::int64_t next_revision();

    // Leaves no trace of deleted rows in the file or its journal. Not within a transaction.
    void scrub();

    [[nodiscard]] Database& database() { return database_; }

    // Prepared once. `text` is a literal, and its rows must be read to the end.
    template <class... Values>
    Statement& sql(const char* text, const Values&... values) {
        return prepared(text).with(values...);
    }

private:
    Statement& prepared(const char* text);
    void write_content(SampleId sample, const SampleContent& content);

    Database database_;
    Mode mode_ = Mode::real;
    std::unordered_map<const char*, Statement> statements_;
};

}  // namespace nearword
