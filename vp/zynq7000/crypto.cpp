#include "zynq7000/crypto.h"

#include <memory>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <stdexcept>

namespace twoworlds::zynq7000 {

namespace {

// For failures that no input can cause.
void insist(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("OpenSSL has no memory, or lacks an algorithm");
    }
}

template <typename Object> auto owned(Object* object, void (*release)(Object*)) {
    insist(object != nullptr);
    return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

// Null if OpenSSL refuses the numbers.
EVP_PKEY* new_public_key(const Bytes& modulus, const Bytes& exponent) {
    const auto n = owned(BN_lebin2bn(modulus.data(), modulus.size(), nullptr), BN_free);
    const auto e = owned(BN_lebin2bn(exponent.data(), exponent.size(), nullptr), BN_free);
    const auto builder = owned(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
    insist(OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get()) == 1 &&
           OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get()) == 1);
    const auto numbers = owned(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
    const auto maker =
        owned(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
    insist(EVP_PKEY_fromdata_init(maker.get()) == 1);
    EVP_PKEY* key = nullptr;
    EVP_PKEY_fromdata(maker.get(), &key, EVP_PKEY_PUBLIC_KEY, numbers.get());
    return key;
}

} // namespace

Digest sha256(const Bytes& message) {
    Digest digest{};
    insist(EVP_Q_digest(nullptr, "SHA256", nullptr, message.data(), message.size(), digest.data(),
                        nullptr) == 1);
    return digest;
}

Digest hmac_sha256(const Key& key, const Bytes& message) {
    Digest digest{};
    insist(EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(),
                     message.data(), message.size(), digest.data(), digest.size(),
                     nullptr) != nullptr);
    return digest;
}

Bytes aes_decrypt(const Key& key, const AesBlock& iv, const Bytes& ciphertext) {
    const auto cipher = owned(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    Bytes plain(ciphertext.size() + iv.size());
    int length = 0;
    insist(EVP_DecryptInit_ex2(cipher.get(), EVP_aes_256_cbc(), key.data(), iv.data(), nullptr) ==
               1 &&
           EVP_CIPHER_CTX_set_padding(cipher.get(), 0) == 1 &&
           EVP_DecryptUpdate(cipher.get(), plain.data(), &length, ciphertext.data(),
                             ciphertext.size()) == 1);
    plain.resize(length);
    return plain;
}

bool rsa_verify(const Bytes& modulus, const Bytes& exponent, const Bytes& signature,
                const Bytes& message) {
    const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(new_public_key(modulus, exponent),
                                                             EVP_PKEY_free);
    const auto verifier = owned(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const Bytes big_endian(signature.rbegin(), signature.rend());
    const bool valid =
        key &&
        EVP_DigestVerifyInit(verifier.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
        EVP_DigestVerify(verifier.get(), big_endian.data(), big_endian.size(), message.data(),
                         message.size()) == 1;
    ERR_clear_error(); // the queue is shared with Python's own use of OpenSSL
    return valid;
}

} // namespace twoworlds::zynq7000
