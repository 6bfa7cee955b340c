#include "classifier/mail/site.hpp"

#include <string>

#include <libpsl.h>

namespace nearword {

std::string_view site_of(std::string_view host) {
    const std::string terminated(host);
    const char* site = psl_registrable_domain(psl_builtin(), terminated.c_str());
    return site == nullptr ? host : host.substr(site - terminated.c_str());
}

}  // namespace nearword
