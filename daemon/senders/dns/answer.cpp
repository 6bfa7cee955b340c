#include "daemon/senders/dns/answer.hpp"

#include <algorithm>
#include <optional>

#include <arpa/nameser.h>

namespace nearword::dns {
namespace {

std::string_view data_of(const ns_rr& record) {
    return {reinterpret_cast<const char*>(record.rdata), record.rdlength};
}

std::optional<std::string> joined_strings(std::string_view data) {
    std::string text;
    while (!data.empty()) {
        const std::size_t length = static_cast<unsigned char>(data.front());
        if (length >= data.size()) return std::nullopt;
        text += data.substr(1, length);
        data.remove_prefix(1 + length);
    }
    return text;
}

std::optional<std::string> value_of(const ns_rr& record) {
    if (record.type == ns_t_txt) return joined_strings(data_of(record));
    if (record.rdlength != NS_INADDRSZ) return std::nullopt;
    return std::string(data_of(record));
}

// RFC 2308: the lesser of the SOA record's TTL and its last field. Without one, nothing is cached.
std::chrono::seconds ttl_of_absence(ns_msg& message) {
    ns_rr record;
    if (ns_parserr(&message, ns_s_ns, 0, &record) != 0 || record.type != ns_t_soa ||
        record.rdlength < NS_INT32SZ) {
        return {};
    }
    const std::chrono::seconds minimum(ns_get32(record.rdata + record.rdlength - NS_INT32SZ));
    return std::min({minimum, std::chrono::seconds(record.ttl), max_ttl_of_absence});
}

}  // namespace

Answer read_reply(std::string_view reply, Type type) {
    ns_msg message;
    if (ns_initparse(reinterpret_cast<const unsigned char*>(reply.data()),
                     static_cast<int>(reply.size()), &message) != 0) {
        return {};
    }
    const int code = ns_msg_getflag(message, ns_f_rcode);
    if (code != ns_r_noerror && code != ns_r_nxdomain) return {};

    Answer answer{.failed = false, .ttl = max_ttl};
    std::size_t bytes = 0;
    for (int index = 0; code == ns_r_noerror && index < ns_msg_count(message, ns_s_an); ++index) {
        ns_rr record;
        if (ns_parserr(&message, ns_s_an, index, &record) != 0) return {};
        answer.ttl = std::min(answer.ttl, std::chrono::seconds(record.ttl));  // an alias's too
        if (record.type != static_cast<std::uint16_t>(type)) continue;
        bytes += record.rdlength;
        if (bytes > max_answer_bytes || answer.records.size() == max_records) break;
        std::optional<std::string> value = value_of(record);
        if (!value) return {};
        answer.records.push_back(std::move(*value));
    }
    if (answer.records.empty()) answer.ttl = ttl_of_absence(message);
    return answer;
}

const Answer& answer_to(const Question& question, const Answers& answers) {
    static const Answer failure;
    const auto found = answers.find(question);
    return found == answers.end() ? failure : found->second;
}

}  // namespace nearword::dns
