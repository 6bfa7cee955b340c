// Each folder beside this file adds one family of commands.
#pragma once

#include "daemon/cli/command.hpp"

namespace nearword {

void add_judging_commands(Command& program);   // check, words, eval, status
void add_training_commands(Command& program);  // train, learn, forget, model, backup, restore
void add_vectors_commands(Command& program);   // vectors
void add_review_commands(Command& program);    // log, stats, tune, token
void add_readers_commands(Command& program);   // reader, verdict
void add_service_commands(Command& program);   // serve, config
void add_setup_commands(Command& program);     // setup, doctor, release

}  // namespace nearword
