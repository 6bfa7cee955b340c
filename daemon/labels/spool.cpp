#include "daemon/labels/spool.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "classifier/files/file_stamp.hpp"
#include "classifier/hashing/hash.hpp"
#include "classifier/mailbox/reader.hpp"
#include "classifier/support/failure.hpp"
#include "daemon/config/config.hpp"
#include "daemon/config/endpoint.hpp"
#include "daemon/store/store.hpp"

namespace nearword {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_extension = ".draft";
constexpr std::chrono::hours abandoned_after{1};
constexpr std::size_t max_spooled_labels = 10'000;
constexpr std::uintmax_t max_spooled_bytes = 1 << 30;

std::optional<SpooledLabel> read_spooled(const Path& path) {
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    // A link could lend a request another account's name.
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_nlink != 1 || static_cast<std::size_t>(status.st_size) > max_raw_message_bytes) {
        return std::nullopt;
    }
    return SpooledLabel{status.st_uid, status.st_ctim.tv_sec, read_all(file.get(), path)};
}

}  // namespace

Path label_socket_of(const Config& config) {
    const std::optional<Endpoint> configured = parse_endpoint(config.labels.listen);
    return configured && !configured->path.empty() ? Path(configured->path)
                                                   : Path(default_label_socket);
}

LabelSpool::LabelSpool(const Path& socket)
    : folder_(socket == default_label_socket ? "/var/spool/nearword" : socket.string() + ".spool") {
}

LabelSpool LabelSpool::of(const Config& config) {
    const bool is_site = config.file == default_config_file || config.state == Config().state;
    return is_site || !config.labels.listen.empty() ? LabelSpool(label_socket_of(config))
                                                    : LabelSpool();
}

LabelSpool LabelSpool::of(const Store& store) {
    LabelSpool spool;
    if (!store.is_shared()) return spool;
    spool.folder_ = store.label_spool();
    fs::create_directory(spool.folder_);
    return spool;
}

bool LabelSpool::is_full() const {
    const std::vector<Path> files = files_in(folder_);
    std::uintmax_t bytes = 0;
    for (const Path& file : files) {
        std::error_code gone;
        if (const std::uintmax_t size = fs::file_size(file, gone); !gone) bytes += size;
    }
    return files.size() >= max_spooled_labels || bytes >= max_spooled_bytes;
}

std::uint64_t LabelSpool::stamp() const { return stamp_at(folder_); }

void LabelSpool::create_for(const Path& state) const {
    if (mkdir(folder_.c_str(), 0700) != 0) {
        if (errno == EEXIST) return;
        throw system_failure(Exit::cannot_create, folder_);
    }
    const FileDescriptor folder(open(folder_.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status {};
    if (stat(state.c_str(), &status) != 0) status.st_uid = geteuid();
    if (fchmod(folder.get(), 01733) != 0 || fchown(folder.get(), status.st_uid, -1) != 0) {
        throw system_failure(Exit::cannot_create, folder_);
    }
}

void LabelSpool::add(std::string_view request) const {
    std::array<std::uint64_t, 2> random{};
    if (getentropy(random.data(), sizeof random) != 0)
        throw system_failure(Exit::system, "getentropy");
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    const Path name = folder_ / (to_hex(now) + to_hex(random[0]) + to_hex(random[1]));
    const Path draft = name.string() + std::string(draft_extension);
    const FileDescriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file) throw system_failure(Exit::cannot_create, folder_);
    write_all(file.get(), request.substr(0, max_raw_message_bytes), folder_);
    if (fchmod(file.get(), 0644) != 0 || fsync(file.get()) != 0 ||
        rename(draft.c_str(), name.c_str()) != 0) {
        throw system_failure(Exit::io, folder_);
    }
}

std::vector<Path> LabelSpool::waiting() const {
    std::vector<Path> files = files_in(folder_);
    std::ranges::sort(files);
    return files;
}

void LabelSpool::drain(const std::function<bool(const SpooledLabel&)>& take) const {
    std::error_code gone;
    for (const Path& path : waiting()) {
        if (path.extension() == draft_extension) {
            if (fs::last_write_time(path, gone) >
                fs::file_time_type::clock::now() - abandoned_after)
                continue;
        } else if (const std::optional<SpooledLabel> label = read_spooled(path);
                   label && !take(*label)) {
            continue;
        }
        fs::remove(path, gone);
    }
}

void LabelSpool::move_to(const LabelSpool& other) const {
    drain([&](const SpooledLabel& label) {
        if (other.folder_.empty()) {
            throw Failure(Exit::config,
                          folder_.string() +
                              ": labels wait here, and have no other spool; set labels.listen");
        }
        other.add(label.request);
        sync_folder(other.folder_);
        return true;
    });
}

}  // namespace nearword
