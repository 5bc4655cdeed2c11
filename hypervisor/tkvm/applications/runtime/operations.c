/* SHA-256 and ECDSA, by BearSSL. Its signatures are deterministic, as in RFC 6979. */
#include <string.h>

#include "runtime.h"

struct tee_operation {
    uint32_t algorithm; /* zero if the handle is free */
    bool has_key;
    uint8_t secret[KEY_BYTES];
    br_sha256_context hash;
};

static struct tee_operation operations[HANDLES];

TEE_Result TEE_AllocateOperation(TEE_OperationHandle* operation, uint32_t algorithm, uint32_t mode,
                                 uint32_t key_bits) {
    *operation = TEE_HANDLE_NULL;
    if (!(algorithm == TEE_ALG_SHA256 && mode == TEE_MODE_DIGEST) &&
        !(algorithm == TEE_ALG_ECDSA_SHA256 && mode == TEE_MODE_SIGN && key_bits == KEY_BITS)) {
        return TEE_ERROR_NOT_SUPPORTED;
    }
    for (size_t n = 0; n < HANDLES; n++) {
        if (!operations[n].algorithm) {
            operations[n].algorithm = algorithm;
            br_sha256_init(&operations[n].hash);
            *operation = &operations[n];
            return TEE_SUCCESS;
        }
    }
    return TEE_ERROR_OUT_OF_MEMORY;
}

void TEE_FreeOperation(TEE_OperationHandle operation) {
    if (operation) {
        require(operation->algorithm);
        memset(operation, 0, sizeof *operation);
    }
}

TEE_Result TEE_SetOperationKey(TEE_OperationHandle operation, TEE_ObjectHandle key) {
    require(operation->algorithm == TEE_ALG_ECDSA_SHA256);
    operation->has_key = key != TEE_HANDLE_NULL;
    if (key) {
        require(key->state >= OBJECT_TRANSIENT && key->value.type == TEE_TYPE_ECDSA_KEYPAIR);
        memcpy(operation->secret, key->value.secret, KEY_BYTES);
    }
    return TEE_SUCCESS;
}

void TEE_DigestUpdate(TEE_OperationHandle operation, const void* chunk, size_t size) {
    require(operation->algorithm == TEE_ALG_SHA256);
    br_sha256_update(&operation->hash, chunk, size);
}

TEE_Result TEE_DigestDoFinal(TEE_OperationHandle operation, const void* chunk, size_t size,
                             void* hash, size_t* hash_size) {
    if (!fits(hash_size, br_sha256_SIZE)) {
        return TEE_ERROR_SHORT_BUFFER;
    }
    TEE_DigestUpdate(operation, chunk, size);
    br_sha256_out(&operation->hash, hash);
    br_sha256_init(&operation->hash);
    return TEE_SUCCESS;
}

TEE_Result TEE_AsymmetricSignDigest(TEE_OperationHandle operation, const TEE_Attribute* attributes,
                                    uint32_t count, const void* digest, size_t digest_size,
                                    void* signature, size_t* signature_size) {
    (void)attributes;
    require(operation->has_key && count == 0 && digest_size == br_sha256_SIZE);
    if (!fits(signature_size, 2 * KEY_BYTES)) {
        return TEE_ERROR_SHORT_BUFFER;
    }
    /* BearSSL reads the digest twice. A client that changed it between would learn the key. */
    uint8_t own[br_sha256_SIZE];
    memcpy(own, digest, sizeof own);
    const br_ec_private_key key = {BR_EC_secp256r1, operation->secret, KEY_BYTES};
    require(br_ecdsa_i31_sign_raw(CURVE, &br_sha256_vtable, own, &key, signature));
    return TEE_SUCCESS;
}
