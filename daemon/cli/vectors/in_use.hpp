// The table and the encoder that a `vectors` command works with, and changing them.
#pragma once

#include <memory>

namespace nearword {

class Encoder;
class Invocation;
class VectorTable;

// False if no state was named and the system's is absent or not ours. Anyone may fetch vectors
// into their cache and look at them without one.
bool has_state(Invocation& invocation);

// The state's, or else the cache's. They throw Failure, saying how to get one.
std::shared_ptr<const VectorTable> table_in_use(Invocation& invocation);
std::shared_ptr<const Encoder> encoder_in_use(Invocation& invocation);

// Rebuilds the state's model and message vectors with this table, and reports it.
void switch_table(Invocation& invocation, const std::shared_ptr<const VectorTable>& table);

// The same for the second look. Null takes the encoder away.
void switch_encoder(Invocation& invocation, const Encoder* encoder);

}  // namespace nearword
