#include "daemon/store/vector_store.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view table_extension = ".vectors";

// The cache may be another user's and closed to us, as when root acts for the service user.
VectorStore::Table default_table() {
    const Path path = default_table_path();
    if (path.empty() || !FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC))) return nullptr;
    return VectorTable::open(path);
}

}  // namespace

Path cache_directory() {
    const char* cache = std::getenv("XDG_CACHE_HOME");
    if (cache != nullptr && Path(cache).is_absolute()) return Path(cache) / "nearword";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? Path(home) / ".cache/nearword" : Path();
}

Path default_table_path() {
    const Path cache = cache_directory();
    return cache.empty() ? cache : cache / "default.vectors";
}

Path VectorStore::path_of(const std::string& fingerprint) const {
    return folder_ / fmt::format("{}{}", fingerprint, table_extension);
}

VectorStore::Table VectorStore::current() const {
    const Path link = folder_ / "current";
    return fs::is_symlink(link) ? VectorTable::open(link) : default_table();
}

VectorStore::Table VectorStore::current_for_training() const {
    Table table = current();
    if (table && !fs::is_symlink(folder_ / "current")) {
        add(*table);
        make_current(table->fingerprint());
    }
    return table;
}

VectorStore::Table VectorStore::find(const std::string& fingerprint) const {
    const Path path = path_of(fingerprint);
    Table table = fs::exists(path) ? VectorTable::open(path) : default_table();
    if (table && table->fingerprint() == fingerprint) return table;
    throw Failure(Exit::no_input,
                  fmt::format("{}: the model's vectors are missing; `nearword vectors get` fetches "
                              "the default ones and rebuilds the model",
                              path.string()));
}

void VectorStore::add(const VectorTable& table) const {
    if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
    replace_file(path_of(table.fingerprint()), table.bytes());
}

void VectorStore::make_current(const std::string& fingerprint) const {
    const Path draft = folder_ / fmt::format(".current.{}", getpid());
    fs::remove(draft);
    fs::create_symlink(path_of(fingerprint).filename(), draft);
    fs::rename(draft, folder_ / "current");
}

void VectorStore::keep_only(const std::set<std::string>& fingerprints) const {
    if (!fs::is_symlink(folder_ / "current")) return;
    const Path current = fs::read_symlink(folder_ / "current");
    for (const auto& entry : fs::directory_iterator(folder_)) {
        const Path& path = entry.path();
        if (path.extension() == table_extension && path.filename() != current &&
            !fingerprints.contains(path.stem())) {
            fs::remove(path);
        }
    }
}

std::string VectorStore::describe() const {
    try {
        const Table table = current();
        if (!table) return "none, so words are only counted; `nearword vectors get` fetches them";
        return fmt::format("{} ({} words, {} dimensions, {})", table->source(), table->word_count(),
                           table->unpadded_dimensions(), table->fingerprint());
    } catch (const Failure& failure) {
        return fmt::format("{}; `nearword vectors get` replaces it", failure.what());
    }
}

}  // namespace nearword
