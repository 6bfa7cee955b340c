// Where vector tables are kept. A state holds them in `vectors/`, each named by its fingerprint,
// with a link `current` to the one that the next training uses. A state that has none takes the
// default from the user's cache directory.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "classifier/files/files.hpp"

namespace nearword {

class Encoder;
class VectorTable;

// $XDG_CACHE_HOME/nearword or ~/.cache/nearword; empty for a user who has neither.
Path cache_directory();
Path default_table_path();
std::shared_ptr<const VectorTable> default_table();  // null if it has not been fetched

// Its source, size and fingerprint, on one line.
std::string description_of(const VectorTable& table);

class VectorStore {
public:
    using Table = std::shared_ptr<const VectorTable>;

    explicit VectorStore(const Path& state_directory) : folder_(state_directory / "vectors") {}

    // The state's table, or else the default, or else null. It writes nothing.
    [[nodiscard]] Table current() const;

    // The same, but the default becomes the state's own, so that the model outlives the cache.
    [[nodiscard]] Table current_for_training() const;

    // For Model::open. Throws Failure, saying what to do, if there is no such table.
    [[nodiscard]] Table find(const std::string& fingerprint) const;

    // Stores a table without using it yet.
    void add(const VectorTable& table) const;
    void make_current(const std::string& fingerprint) const;

    // Removes the tables that are neither current nor named here.
    void keep_only(const std::set<std::string>& fingerprints) const;

    // Null unless this state asked for one. Loading it takes a while.
    [[nodiscard]] std::shared_ptr<const Encoder> encoder() const;
    [[nodiscard]] bool has_encoder() const { return std::filesystem::exists(encoder_path()); }
    [[nodiscard]] bool has_encoder(const Encoder& encoder) const;
    void set_encoder(const Encoder& encoder) const;
    void remove_encoder() const { std::filesystem::remove(encoder_path()); }

    // One line for `status`: the current table, or what is missing and how to get it.
    [[nodiscard]] std::string describe() const;

private:
    [[nodiscard]] Path encoder_path() const { return folder_ / "encoder"; }
    [[nodiscard]] Path path_of(const std::string& fingerprint) const;
    void store(const Path& path, std::string_view bytes) const;

    Path folder_;
};

}  // namespace nearword
