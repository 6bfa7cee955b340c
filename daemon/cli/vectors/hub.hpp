// Models on Hugging Face, or on the mirror that HF_ENDPOINT names, kept in the user's cache.
//
// A name is "default", "multilingual", OWNER/MODEL or OWNER/MODEL@REVISION. What is in the cache
// is not fetched again. A download that fails or is interrupted changes nothing.
#pragma once

#include <memory>
#include <string>

namespace nearword {

class Encoder;
class VectorTable;

// `dimensions` is the most to keep; 0 means the usual number.
std::shared_ptr<const VectorTable> get_table(const std::string& name, std::size_t dimensions);
std::shared_ptr<const Encoder> get_encoder(const std::string& name);

// The default encoder if it has been fetched, or else null. It does not touch the network.
std::shared_ptr<const Encoder> cached_encoder();

}  // namespace nearword
