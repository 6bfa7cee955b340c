#include "daemon/store/vector_store.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>

#include "classifier/files/privilege.hpp"
#include "classifier/vectors/encoder/encoder.hpp"
#include "classifier/vectors/table.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view table_extension = ".vectors";

bool holds(const Path& path, std::string_view bytes) {
    return fs::exists(path) && MappedFile(path).bytes() == bytes;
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

// A cache that is closed to us, such as that of whoever started the daemon, counts as empty.
VectorStore::Table default_table() {
    const InputAccess access;
    const Path path = default_table_path();
    if (path.empty() || !FileDescriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC))) return nullptr;
    return VectorTable::open(path);
}

std::string description_of(const VectorTable& table) {
    return fmt::format("{} ({} words, {} dimensions, {})", table.source(), table.word_count(),
                       table.unpadded_dimensions(), table.fingerprint());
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

void VectorStore::store(const Path& path, std::string_view bytes) const {
    if (holds(path, bytes)) return;
    if (fs::create_directories(folder_)) fs::permissions(folder_, fs::perms::owner_all);
    replace_file(path, bytes);
}

void VectorStore::add(const VectorTable& table) const {
    store(path_of(table.fingerprint()), table.bytes());
}

void VectorStore::make_current(const std::string& fingerprint) const {
    replace_link(folder_ / "current", path_of(fingerprint).filename());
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

std::shared_ptr<const Encoder> VectorStore::encoder() const {
    return fs::exists(encoder_path()) ? Encoder::open(encoder_path()) : nullptr;
}

bool VectorStore::has_encoder(const Encoder& encoder) const {
    return holds(encoder_path(), encoder.bytes());
}

void VectorStore::set_encoder(const Encoder& encoder) const {
    store(encoder_path(), encoder.bytes());
}

std::string VectorStore::describe() const {
    try {
        const Table table = current();
        if (!table) return "none, so words are only counted; `nearword vectors get` fetches them";
        return description_of(*table);
    } catch (const Failure& failure) {
        return fmt::format("{}; `nearword vectors get` replaces it", failure.what());
    }
}

}  // namespace nearword
