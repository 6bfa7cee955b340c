#include <boost/json/value.hpp>

#include "daemon/review/sender_report.hpp"
#include "daemon/store/snapshot.hpp"
#include "daemon/web/handlers.hpp"

namespace nearword {

Response get_senders(const WebContext& context, const Request& request) {
    constexpr std::size_t listed_senders = 50;
    const SenderSnapshot known =
        SenderSnapshot::load(context.store, &context.snapshot()->senders());
    const std::string name = request.parameter("name");
    boost::json::array senders;
    for (SenderReport& report : name.empty() ? busiest_senders(known, listed_senders)
                                             : std::vector{report_on_sender(
                                                   known, name, request.parameter("recipient"))}) {
        if (!name.empty()) add_readers_rules(context.store, name, report);
        senders.push_back(sender_as_json(report));
    }
    return json_response(senders);
}

}  // namespace nearword
