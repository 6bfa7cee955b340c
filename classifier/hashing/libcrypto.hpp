// The functions of OpenSSL that we use. For source files only.
#pragma once

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

#include "classifier/support/late_library.hpp"

namespace nearword {

static_assert(OPENSSL_SHLIB_VERSION == 3);
inline constexpr LateLibrary libcrypto{"libcrypto.so.3", "install libssl3"};

NEARWORD_LATE_FUNCTION(libcrypto, ERR_clear_error);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_DigestFinal_ex);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_DigestInit_ex);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_DigestUpdate);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_DigestVerify);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_DigestVerifyInit);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_MD_CTX_free);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_MD_CTX_new);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_CTX_free);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_CTX_new);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_CTX_set_signature_md);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_free);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_get_base_id);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_get_bits);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_new_raw_public_key);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_verify);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_PKEY_verify_init);
NEARWORD_LATE_FUNCTION(libcrypto, EVP_sha256);
NEARWORD_LATE_FUNCTION(libcrypto, d2i_PUBKEY);
NEARWORD_LATE_FUNCTION(libcrypto, d2i_PublicKey);

}  // namespace nearword
