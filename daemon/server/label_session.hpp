// The daemon's side of training/label_protocol.hpp.
//
// The kernel says who the peer is. Root and the state's owner are administrators. An account in
// training.label_relays speaks for the submitter that it names. A person's account speaks for
// itself, whatever it names. Other system accounts are refused.
#pragma once

#include <memory>

#include "daemon/server/session.hpp"
#include "daemon/store/state_directory.hpp"

namespace nearword {

struct Config;

std::unique_ptr<Session> open_label_session(const StateDirectory& state,
                                            std::shared_ptr<const Config> config, const Peer& peer);

}  // namespace nearword
