// Three messages from one sender: an offer, a variant of it, and other mail on its topic.
#pragma once

#include "classifier/mail/message.hpp"

namespace nearword::letters {

inline Message offer() {
    return {
        .headers = {{"from", "sales@sheds.example"}},
        .subject = "Your garden shed is ready",
        .text =
            "Our craftsmen have finished the cedar garden shed that was reserved in your name. "
            "Confirm the delivery address before the weekend and we will waive the assembly fee. "
            "Unclaimed sheds go back to the warehouse on Monday morning."};
}

inline Message variant() {
    return {
        .headers = offer().headers,
        .subject = "Your cedar shed is ready",
        .text =
            "Dear neighbour, our craftsmen have finished the cedar garden shed that was reserved "
            "in "
            "your name. Confirm the delivery address before Friday and we will drop the assembly "
            "fee. Unclaimed sheds go back to the warehouse on Monday morning."};
}

inline Message same_topic() {
    return {
        .headers = offer().headers,
        .subject = "The garden shed",
        .text =
            "I looked at the shed on Monday morning and the roof is fine. Shall we paint it at the "
            "weekend? The delivery of the cedar boards is late, so the fence has to wait."};
}

}  // namespace nearword::letters
