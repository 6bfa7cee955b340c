#include "classifier/mail/stored.hpp"

#include <fmt/core.h>

#include "classifier/support/failure.hpp"
#include "classifier/support/hash.hpp"

namespace nearword {
namespace {

constexpr unsigned char format_version = 1;

class Writer {
public:
    std::string bytes{static_cast<char>(format_version)};

    void text(const std::string& value) {
        number(value.size());
        bytes += value;
    }
    template <class Item>
    void count(const std::vector<Item>& items) {
        number(items.size());
    }

private:
    // Seven bits a byte, lowest first.
    void number(std::size_t value) {
        for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
        bytes += static_cast<char>(value);
    }
};

class Reader {
public:
    std::string_view bytes;

    void text(std::string& value) {
        const std::size_t size = number();
        value = bytes.substr(0, size);
        bytes.remove_prefix(size);
    }
    template <class Item>
    void count(std::vector<Item>& items) {
        items.resize(number());
    }

    [[noreturn]] static void refuse() {
        throw Failure(Exit::bad_data, "a stored message is damaged");
    }

private:
    // No size or count can exceed the bytes that are left.
    std::size_t number() {
        std::size_t value = 0;
        for (int shift = 0; shift < 35 && !bytes.empty(); shift += 7) {
            const auto byte = static_cast<unsigned char>(bytes.front());
            bytes.remove_prefix(1);
            value |= std::size_t{byte & 0x7FU} << shift;
            if (byte >= 0x80) continue;
            if (value <= bytes.size()) return value;
            break;
        }
        refuse();
    }
};

// The layout, written once for both directions.
template <class Archive, class AnyMessage>
void transfer(Archive& archive, AnyMessage& message) {
    archive.text(message.subject);
    archive.text(message.text);
    archive.text(message.hidden_text);
    archive.text(message.alternative_text);
    const auto pairs = [&](auto& items) {
        archive.count(items);
        for (auto& [first, second] : items) {
            archive.text(first);
            archive.text(second);
        }
    };
    pairs(message.headers);
    pairs(message.links);
    pairs(message.attachments);
    archive.count(message.traits);
    for (auto& trait : message.traits) archive.text(trait);
}

// Blanks are left out, because a relay breaks lines that are too long.
void append_without_blanks(std::string& essence, std::string_view text) {
    std::size_t size = essence.size();
    essence.resize(size + text.size() + 1);
    char* const out = essence.data();
    for (const char c : text) {
        out[size] = c;
        size += static_cast<unsigned char>(c) > ' ' ? 1 : 0;
    }
    out[size] = '\n';
    essence.resize(size + 1);
}

}  // namespace

std::string identity_of(const Message& message) {
    std::string essence;
    for (const std::string_view name : {"from", "to", "cc", "date", "message-id"}) {
        append_without_blanks(essence, message.header(name));
    }
    for (const std::string* text :
         {&message.subject, &message.text, &message.hidden_text, &message.alternative_text}) {
        append_without_blanks(essence, *text);
    }
    for (const Link& link : message.links) append_without_blanks(essence, link.target);
    for (const Attachment& file : message.attachments) append_without_blanks(essence, file.name);
    return digest_of(essence);
}

std::string serialise(const Message& message) {
    Writer writer;
    transfer(writer, message);
    return std::move(writer.bytes);
}

Message deserialise(std::string_view bytes) {
    if (bytes.empty()) Reader::refuse();
    if (const auto version = static_cast<unsigned char>(bytes.front()); version != format_version) {
        throw Failure(Exit::bad_data,
                      fmt::format("a stored message has format version {}; this program reads {}",
                                  version, format_version));
    }
    Reader reader{bytes.substr(1)};
    Message message;
    transfer(reader, message);
    if (!reader.bytes.empty()) Reader::refuse();
    return message;
}

}  // namespace nearword
