// A message as the page shows it: only text, cut into pieces where the evidence names a word.
#pragma once

#include <span>

#include <boost/json/object.hpp>

#include "classifier/mail/message.hpp"
#include "classifier/model/verdict.hpp"

namespace nearword {

inline constexpr std::size_t max_shown_bytes = 32 << 10;  // of each text

boost::json::object message_as_json(const Message& message, std::span<const Evidence> evidence);

}  // namespace nearword
