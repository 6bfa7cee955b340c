// Why a message got its verdict, in one or two sentences that can be passed on to its reader.
// They name no other user.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "classifier/model/verdict.hpp"

namespace nearword {

// `verdict` and `reason` are as the log spells them. The result may quote words from the mail.
std::string explanation_of(std::string_view verdict, std::string_view reason,
                           std::span<const Evidence> evidence);

}  // namespace nearword
