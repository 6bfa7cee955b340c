#include "daemon/store/bundle.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <optional>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "classifier/files/privilege.hpp"
#include "classifier/hashing/hash.hpp"
#include "classifier/support/failure.hpp"
#include "classifier/text/ascii.hpp"

namespace nearword {
namespace {

constexpr std::string_view version = "1";

bool leads_inwards(const Path& path) {
    return !path.empty() && path.is_relative() &&
           std::ranges::none_of(path, [](const Path& part) { return part == ".."; });
}

MappedFile map_input(const Path& path) {
    const InputAccess access;
    return MappedFile(path);
}

// Removes a file unless it is told to keep it. It is a process of its own, since we may be killed,
// and since root gives up its rights before it reads the state.
class Remover {
public:
    explicit Remover(const Path& file) {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure(Exit::system, "pipe");
        const FileDescriptor listening(ends[0]);
        telling_ = FileDescriptor(ends[1]);
        child_ = fork();
        if (child_ < 0) throw system_failure(Exit::system, "fork");
        if (child_ > 0) return;
        setsid();
        std::signal(SIGTERM, SIG_IGN);
        close(ends[1]);
        char word = 0;
        if (read(listening.get(), &word, 1) != 1) unlink(file.c_str());
        _exit(0);
    }
    Remover(const Remover&) = delete;
    Remover& operator=(const Remover&) = delete;
    ~Remover() {
        telling_ = FileDescriptor();
        waitpid(child_, nullptr, 0);
    }

    void keep() { write_all(telling_.get(), "k", "pipe"); }

private:
    FileDescriptor telling_;
    pid_t child_ = 0;
};

}  // namespace

bool BundleMember::stays_inside() const {
    return leads_inwards(name) && (!link || leads_inwards(bytes));
}

void BundleMember::unpack_in(const Path& folder) const {
    const Path path = folder / name;
    std::filesystem::create_directories(path.parent_path());
    link ? replace_link(path, bytes) : replace_file(path, bytes);
}

void BundleWriter::write(const Path& path, std::string_view kind,
                         const std::function<void(BundleWriter&)>& fill) {
    std::optional<Remover> remover;
    if (path != "-") {
        struct stat status {};
        if (lstat(path.c_str(), &status) == 0) errno = EEXIST;
        if (errno != ENOENT) throw system_failure(Exit::cannot_create, path);
        remover.emplace(path);  // first, so that the file is never without it
    }
    BundleWriter writer = [&] {
        try {
            return BundleWriter(path);
        } catch (const Failure&) {
            if (remover) remover->keep();  // whatever is there now is not ours
            throw;
        }
    }();
    write_all(writer.file_.get(), fmt::format("nearword {} {}\n", kind, version), path);
    fill(writer);
    writer.finish();
    if (remover) remover->keep();
}

BundleWriter::BundleWriter(Path path)
    : path_(std::move(path)),
      file_(path_ == "-" ? dup(STDOUT_FILENO)
                         : open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) {
    if (!file_) throw system_failure(Exit::cannot_create, path_);
}

void BundleWriter::add(const BundleMember& member) {
    write_all(file_.get(),
              fmt::format("{} {} {} {}\n", member.link ? "link" : "file", member.bytes.size(),
                          to_hex(hash_of(member.bytes)), member.name.string()),
              path_);
    write_all(file_.get(), member.bytes, path_);
}

void BundleWriter::finish() {
    write_all(file_.get(), "end\n", path_);
    const bool synced = fsync(file_.get()) == 0;
    if (!synced && errno != EINVAL) throw system_failure(Exit::io, path_);  // a pipe cannot be
}

std::string_view Bundle::require(const Path& name) const {
    const auto found = std::ranges::find(members_, name, &BundleMember::name);
    if (found == members_.end())
        throw Failure(Exit::bad_data, "the file lacks its " + name.string());
    return found->bytes;
}

Bundle::Bundle(const Path& path, std::string_view kind) : file_(map_input(path)) {
    const auto require = [&](bool condition, const std::string& otherwise) {
        if (!condition) throw Failure(Exit::bad_data, path.string() + ": " + otherwise);
    };
    std::string_view rest = file_.bytes();
    const std::string magic = fmt::format("nearword {} ", kind);
    require(rest.starts_with(magic), fmt::format("not a nearword {}", kind));
    const std::string_view found = take_line(rest).substr(magic.size(), 10);
    require(found == version,
            fmt::format("{} format {}, but this release reads format {}", kind, found, version));
    while (rest != "end\n") {
        std::string_view line = take_line(rest);
        const bool link = take_until(line, ' ') == "link";
        const std::string_view size_text = take_until(line, ' ');
        std::size_t size = 0;
        std::from_chars(size_text.data(), size_text.data() + size_text.size(), size);
        const std::string_view bytes = rest.substr(0, size);
        rest.remove_prefix(bytes.size());
        require(take_until(line, ' ') == to_hex(hash_of(bytes)),
                "truncated or corrupt (a checksum does not match)");
        members_.push_back({line, bytes, link});
        require(members_.back().stays_inside(), "a member leads out of the state directory");
    }
}

}  // namespace nearword
