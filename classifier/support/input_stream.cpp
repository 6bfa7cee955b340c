#include "classifier/support/input_stream.hpp"

#include <new>
#include <span>

#include <lzma.h>
#include <unistd.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "classifier/support/failure.hpp"

namespace nearword {

class Unpacker {
public:
    enum class State { midway, at_an_end, damaged };

    Unpacker() = default;
    Unpacker(const Unpacker&) = delete;
    Unpacker& operator=(const Unpacker&) = delete;
    virtual ~Unpacker() = default;

    // Shortens both by what it has used. Empty input means that no more will come.
    virtual State step(std::string_view& input, std::span<char>& output) = 0;
};

namespace {

constexpr std::size_t packed_block_bytes = 64 << 10;
constexpr std::size_t longest_magic = 6;
constexpr std::uint64_t max_xz_memory = 256 << 20;

// zlib and liblzma name their fields alike.
template <class Stream, class Run>
auto pump(Stream& stream, std::string_view& input, std::span<char>& output, Run run) {
    stream.next_in = reinterpret_cast<const unsigned char*>(input.data());
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<unsigned char*>(output.data());
    stream.avail_out = output.size();
    const auto code = run();
    input.remove_prefix(input.size() - stream.avail_in);
    output = output.last(stream.avail_out);
    return code;
}

class Gzip final : public Unpacker {
public:
    Gzip() {
        if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
    }
    ~Gzip() override { inflateEnd(&stream_); }

    State step(std::string_view& input, std::span<char>& output) override {
        if (ended_ && input.empty()) return State::at_an_end;
        if (ended_) inflateReset(&stream_);  // files may be joined end to end
        const int code = pump(stream_, input, output, [&] { return inflate(&stream_, 0); });
        ended_ = code == Z_STREAM_END;
        if (ended_) return State::at_an_end;
        return code == Z_OK || code == Z_BUF_ERROR ? State::midway : State::damaged;
    }

private:
    z_stream stream_{};
    bool ended_ = false;
};

class Xz final : public Unpacker {
public:
    Xz() {
        if (lzma_stream_decoder(&stream_, max_xz_memory, LZMA_CONCATENATED) != LZMA_OK) {
            throw std::bad_alloc();
        }
    }
    ~Xz() override { lzma_end(&stream_); }

    State step(std::string_view& input, std::span<char>& output) override {
        const lzma_action action = input.empty() ? LZMA_FINISH : LZMA_RUN;
        const auto code = pump(stream_, input, output, [&] { return lzma_code(&stream_, action); });
        if (code == LZMA_STREAM_END) return State::at_an_end;
        return code == LZMA_OK ? State::midway : State::damaged;
    }

private:
    lzma_stream stream_ = LZMA_STREAM_INIT;
};

class Zstd final : public Unpacker {
public:
    State step(std::string_view& input, std::span<char>& output) override {
        if (!stream_) throw std::bad_alloc();
        if (ended_ && input.empty()) return State::at_an_end;
        ZSTD_inBuffer in{input.data(), input.size(), 0};
        ZSTD_outBuffer out{output.data(), output.size(), 0};
        const std::size_t code = ZSTD_decompressStream(stream_.get(), &out, &in);
        if (ZSTD_isError(code) != 0) return State::damaged;
        input.remove_prefix(in.pos);
        output = output.subspan(out.pos);
        ended_ = code == 0;
        return ended_ ? State::at_an_end : State::midway;
    }

private:
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    bool ended_ = false;
};

std::unique_ptr<Unpacker> unpacker_for(std::string_view start) {
    if (start.starts_with("\x1f\x8b\x08")) return std::make_unique<Gzip>();
    if (start.starts_with("\x28\xb5\x2f\xfd")) return std::make_unique<Zstd>();
    if (start.starts_with("\xfd\x37zXZ")) return std::make_unique<Xz>();
    return nullptr;
}

}  // namespace

InputStream::InputStream(FileDescriptor file, std::string name)
    : file_(std::move(file)), name_(std::move(name)) {}
InputStream::InputStream(InputStream&&) noexcept = default;
InputStream::~InputStream() = default;

bool InputStream::read_more(std::string& bytes, std::size_t wanted) {
    if (unpacker_) return unpack_more(bytes, wanted);
    if (bytes_read_ > 0) return read_raw(bytes, wanted);

    const std::size_t start = bytes.size();
    while (bytes_read_ < longest_magic && read_raw(bytes, wanted)) continue;
    unpacker_ = unpacker_for(std::string_view(bytes).substr(start));
    if (!unpacker_) return bytes_read_ > 0;
    packed_ = bytes.substr(start);
    bytes.resize(start);
    return unpack_more(bytes, wanted);
}

bool InputStream::read_raw(std::string& bytes, std::size_t wanted) {
    const std::size_t start = bytes.size();
    bytes.resize(start + wanted);
    ssize_t count = 0;
    while ((count = read(file_.get(), bytes.data() + start, wanted)) < 0) {
        if (errno != EINTR) throw system_failure(Exit::io, name_);
    }
    bytes.resize(start + count);
    bytes_read_ += count;
    return count > 0;
}

bool InputStream::unpack_more(std::string& bytes, std::size_t wanted) {
    const std::size_t start = bytes.size();
    bytes.resize(start + wanted);
    std::span<char> output(bytes.data() + start, wanted);
    while (output.size() == wanted) {
        if (packed_used_ == packed_.size()) {
            packed_.clear();
            packed_used_ = 0;
            read_raw(packed_, packed_block_bytes);
        }
        std::string_view input = std::string_view(packed_).substr(packed_used_);
        const Unpacker::State state = unpacker_->step(input, output);
        packed_used_ = packed_.size() - input.size();
        const bool exhausted = packed_.empty() && output.size() == wanted;
        if (exhausted && state == Unpacker::State::at_an_end) break;
        if (exhausted || state == Unpacker::State::damaged) {
            throw Failure(Exit::bad_data, name_ + ": the compressed data is truncated or damaged");
        }
    }
    bytes.resize(bytes.size() - output.size());
    return bytes.size() > start;
}

}  // namespace nearword
