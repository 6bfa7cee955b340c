#include "daemon/training/intake.hpp"

#include <ctime>
#include <unordered_set>

#include "classifier/mailbox/file_names.hpp"
#include "classifier/mailbox/recognition.hpp"
#include "classifier/support/ascii.hpp"
#include "classifier/support/privilege.hpp"
#include "daemon/training/dispute.hpp"

namespace nearword {
namespace {

constexpr std::size_t max_batch_messages = 2048;
constexpr std::size_t max_batch_bytes = 16 << 20;
constexpr std::size_t spare_files = 10'000;

// What a thread found out about one message.
struct Reading {
    RawMessage raw;  // without bytes
    KnownFile file;
    std::optional<SampleContent> content;
    std::optional<bool> disputed;
    bool fresh = false;
    bool uncut_mbox = false;
    bool our_opinion = false;  // and nothing else is known
};

bool has_spam_flag(std::string_view raw) {
    return equal_ignoring_case(raw_header(raw, "x-spam-flag"), "yes");
}

// SpamAssassin writes both headers too, but no verdict.
bool flagged_by_us(std::string_view raw) {
    return has_spam_flag(raw) &&
           raw_header(raw, "x-spam-status").find("verdict=spam") != std::string::npos;
}

// Unless something files it, flagged spam waits in the inbox, where --ham would vouch for it.
bool is_unopened_maildir_ham(const RawMessage& raw, const MailSource& source) {
    if (source.kind != MailSource::Kind::mailbox || raw.label != Label::ham || raw.opened ||
        raw.name == source.path) {
        return false;
    }
    // `cur` and `new` may have been named themselves, and are then read as plain folders.
    const Path file = raw.name;
    const Path folder = file.parent_path();
    const bool seen = maildir_flags(file.filename().native()).find('S') != std::string_view::npos;
    if (folder.filename() == "cur") return !seen;
    const InputAccess access;
    std::error_code absent;
    return folder.filename() == "new" &&
           std::filesystem::is_directory(folder.parent_path() / "cur", absent);
}

class MailboxIntake {
public:
    MailboxIntake(SampleStore& store, const IntakeOptions& options)
        : store_(store), options_(options), known_(store.known_files()) {}

    Intake run(const std::vector<MailSource>& sources) {
        intake_.found.resize(sources.size());
        const MailboxOptions mailbox{
            .mail_only = true,
            .needs_bytes =
                [&](const RawMessage& raw) {
                    const KnownFile* file = recalled(raw);
                    return file == nullptr ||
                           (file->flagged && is_unopened_maildir_ham(raw, sources[raw.source]));
                },
            .progress = options_.progress};
        intake_.skipped.merge(read_mail(
            sources, mailbox,
            [&](const RawMessage& raw) { return examine(raw, sources[raw.source]); },
            [&](Reading reading) { queue(std::move(reading)); }));
        flush();
        forget_vanished_files();
        return std::move(intake_);
    }

private:
    // Why the folder that a message lies in says nothing about it yet; empty if it does.
    [[nodiscard]] std::string_view reason_to_wait(const RawMessage& raw, bool flagged) const {
        if (raw.mailbox_owner.empty()) return {};
        if (raw.label == Label::spam) {
            return flagged && !raw.opened ? "we flagged it and nobody has opened it" : "";
        }
        if (!raw.opened) return "unread";
        const std::int64_t days = (now_ - std::min(raw.arrived, now_)) / seconds_per_day;
        return days < options_.settings.ham_after_days ? "too recent to count as kept" : "";
    }

    // What an earlier run found, if that is all that this one needs.
    [[nodiscard]] const KnownFile* recalled(const RawMessage& raw) const {
        const auto found = known_.find(raw.stamp);
        if (found == known_.end()) return nullptr;
        const KnownFile& file = found->second;
        return file.sample || !reason_to_wait(raw, file.flagged).empty() ? &file : nullptr;
    }

    [[nodiscard]] Reading examine(const RawMessage& raw, const MailSource& source) const {
        Reading reading{.raw = raw};
        reading.raw.bytes = {};
        reading.our_opinion = flagged_by_us(raw.bytes) && is_unopened_maildir_ham(raw, source);
        if (reading.our_opinion) return reading;
        if (const KnownFile* file = recalled(raw)) {
            reading.file = *file;
            return reading;
        }
        const Message message = parse_message(raw.bytes, options_.reading);
        SampleContent content = SampleContent::of(message, raw.arrived);
        reading.fresh = true;
        reading.uncut_mbox = holds_several_messages(raw.bytes);
        reading.file = {content.identity, has_spam_flag(raw.bytes)};
        if (reason_to_wait(raw, reading.file.flagged).empty()) reading.content = std::move(content);
        if (options_.referee != nullptr && !raw.mailbox_owner.empty() && raw.label) {
            reading.disputed = contradicts(*options_.referee, message, *raw.label);
        }
        return reading;
    }

    void queue(Reading reading) {
        ++intake_.found[reading.raw.source];
        met_.insert(reading.raw.stamp);
        if (reading.our_opinion) {
            ++intake_.read;
            return skip(reading.raw,
                        "we flagged it as spam and nobody has opened it; if it is ham, run "
                        "`nearword learn ham FILE`");
        }
        if (!reading.fresh) return propose(reading);
        ++intake_.read;
        if (reading.uncut_mbox) intake_.uncut_mboxes.add(reading.raw.name);
        batch_bytes_ += reading.content ? reading.content->bytes.size() : 0;
        batch_.push_back(std::move(reading));
        if (batch_.size() >= max_batch_messages || batch_bytes_ >= max_batch_bytes) flush();
    }

    // The write lock is held only here, so corrections get in while mail is being parsed.
    void flush() {
        if (batch_.empty()) return;
        Transaction transaction(store_.database());
        for (Reading& reading : batch_) {
            reading.file.sample =
                reading.content ? store_.add(*reading.content, reading.raw.mailbox_owner.empty())
                                : store_.find(reading.file.identity);
            store_.remember_file(reading.raw.stamp, reading.file);
            propose(reading);
        }
        transaction.commit();
        batch_.clear();
        batch_bytes_ = 0;
    }

    void propose(const Reading& reading) {
        const RawMessage& raw = reading.raw;
        const std::optional<Sample>& sample = reading.file.sample;
        const std::string_view wait = reason_to_wait(raw, reading.file.flagged);
        // If it was in one of this user's folders before, its new place is their doing.
        if (!sample || !raw.label ||
            (!wait.empty() && !has_folder_label(store_, sample->id, raw.mailbox_owner))) {
            return skip(raw, wait);
        }
        if (sample->custody == Custody::forgotten) return skip(raw, "forgotten");
        if (sample->custody == Custody::evicted) return skip(raw, "past the store's limits");

        Claim claim{.origin = raw.mailbox_owner.empty() ? Origin::listed : Origin::folder,
                    .submitter = raw.mailbox_owner,
                    .label = *raw.label,
                    .disputed = reading.disputed};
        const auto [place, is_new] =
            places_.try_emplace({sample->id, claim.submitter}, intake_.labels.size());
        if (is_new) return intake_.labels.push_back({sample->id, std::move(claim)});
        Claim& earlier = intake_.labels[place->second].claim;
        ++intake_.copies;
        if (earlier.label != claim.label) ++intake_.conflicts;
        if (earlier.label == Label::spam) earlier = std::move(claim);
    }

    void skip(const RawMessage& raw, std::string_view reason) {
        intake_.skipped[std::string(reason)].add(raw.name);
    }

    // A run may cover only some mailboxes, so what it did not meet goes only once it piles up.
    void forget_vanished_files() {
        if (known_.size() < 2 * (met_.size() + store_.size()) + spare_files) return;
        Transaction transaction(store_.database());
        for (const auto& [stamp, file] : known_) {
            if (!met_.contains(stamp)) store_.forget_file(stamp);
        }
        transaction.commit();
    }

    SampleStore& store_;
    const IntakeOptions& options_;
    const KnownFiles known_;
    const std::int64_t now_ = std::time(nullptr);
    std::unordered_set<std::uint64_t> met_;
    std::vector<Reading> batch_;
    std::size_t batch_bytes_ = 0;
    std::map<std::pair<SampleId, std::string>, std::size_t> places_;  // in intake_.labels
    Intake intake_;
};

}  // namespace

Intake read_into_store(SampleStore& store, const std::vector<MailSource>& sources,
                       const IntakeOptions& options) {
    return MailboxIntake(store, options).run(sources);
}

StoredLabels store_labels(SampleStore& store, const std::vector<ProposedLabel>& labels,
                          const std::vector<LabelledWord>& words) {
    StoredLabels stored;
    Transaction transaction(store.database());
    const std::int64_t revision = store.next_revision();
    for (const auto& [sample, claim] : labels) {
        const LabelOutcome outcome = give_label(store, sample, claim, revision);
        ++stored.outcomes[outcome];
        if (outcome == LabelOutcome::learned) ++stored.learned[claim.label];
        if (outcome == LabelOutcome::learned || outcome == LabelOutcome::relabelled) {
            stored.changed.push_back(sample);
        }
    }
    drop_orphaned_labels(store);  // somebody may have forgotten a message since we read it
    for (const LabelledWord& word : words) store.set_known_word(word);
    transaction.commit();
    return stored;
}

}  // namespace nearword
