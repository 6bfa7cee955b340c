// Questions to DNS, and what its replies say. A reply may be any bytes.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace nearword::dns {

inline constexpr std::size_t max_answer_bytes = 4096;  // of all records; later ones are left out
inline constexpr std::size_t max_records = 16;
inline constexpr std::chrono::seconds max_ttl = std::chrono::hours(24);
inline constexpr std::chrono::seconds max_ttl_of_absence = std::chrono::minutes(10);

using Time = std::chrono::steady_clock::time_point;

enum class Type : std::uint16_t { a = 1, txt = 16 };

struct Question {
    std::string name;
    Type type = Type::txt;

    bool operator==(const Question&) const = default;
    bool operator<(const Question& other) const {
        return name != other.name ? name < other.name : type < other.type;
    }
};

struct Answer {
    bool failed = true;                // if not, having no records means that there are none
    std::vector<std::string> records;  // the four bytes of an address, or a TXT's strings joined
    std::chrono::seconds ttl{};
};

using Answers = std::map<Question, Answer>;

Answer read_reply(std::string_view reply, Type type);

// A failure if the question was not asked.
const Answer& answer_to(const Question& question, const Answers& answers);

}  // namespace nearword::dns
