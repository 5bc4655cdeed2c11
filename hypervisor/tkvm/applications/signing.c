#include "signing.h"

#include "tkvm_keys.h"

#define KEY_BITS 256U
#define UNCOMPRESSED_POINT 4U

/* For what cannot fail while handles are released. */
static void must(TEE_Result result) {
    if (result != TEE_SUCCESS) {
        TEE_Panic(result);
    }
}

TEE_Result generate_key(const void* id, size_t id_size) {
    TEE_ObjectHandle key;
    if (TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, id, id_size, 0, &key) == TEE_SUCCESS) {
        TEE_CloseObject(key);
        return TEE_ERROR_ACCESS_CONFLICT;
    }
    TEE_Attribute curve;
    TEE_InitValueAttribute(&curve, TEE_ATTR_ECC_CURVE, TEE_ECC_CURVE_NIST_P256, 0);
    must(TEE_AllocateTransientObject(TEE_TYPE_ECDSA_KEYPAIR, KEY_BITS, &key));
    must(TEE_GenerateKey(key, KEY_BITS, &curve, 1));
    const TEE_Result result =
        TEE_CreatePersistentObject(TEE_STORAGE_PRIVATE, id, id_size, 0, key, NULL, 0, NULL);
    TEE_FreeTransientObject(key);
    return result;
}

TEE_Result give_public_key(const void* id, size_t id_size, TEE_Param* key) {
    const size_t room = key->memref.size;
    key->memref.size = KEYS_PUBLIC_KEY_BYTES;
    if (room < KEYS_PUBLIC_KEY_BYTES) {
        return TEE_ERROR_SHORT_BUFFER;
    }
    TEE_ObjectHandle pair;
    const TEE_Result result = TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, id, id_size, 0, &pair);
    if (result != TEE_SUCCESS) {
        key->memref.size = 0;
        return result;
    }
    uint8_t* const point = key->memref.buffer;
    size_t size = KEY_BITS / 8;
    point[0] = UNCOMPRESSED_POINT;
    must(TEE_GetObjectBufferAttribute(pair, TEE_ATTR_ECC_PUBLIC_VALUE_X, point + 1, &size));
    must(TEE_GetObjectBufferAttribute(pair, TEE_ATTR_ECC_PUBLIC_VALUE_Y, point + 1 + size, &size));
    TEE_CloseObject(pair);
    return TEE_SUCCESS;
}

TEE_Result sign(const void* id, size_t id_size, const void* message, size_t size,
                TEE_Param* signature) {
    TEE_ObjectHandle key;
    TEE_Result result = TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, id, id_size, 0, &key);
    if (result != TEE_SUCCESS) {
        signature->memref.size = 0;
        return result;
    }
    uint8_t digest[32];
    size_t digest_size = sizeof digest;
    TEE_OperationHandle operation;
    must(TEE_AllocateOperation(&operation, TEE_ALG_SHA256, TEE_MODE_DIGEST, 0));
    must(TEE_DigestDoFinal(operation, message, size, digest, &digest_size));
    TEE_FreeOperation(operation);

    must(TEE_AllocateOperation(&operation, TEE_ALG_ECDSA_SHA256, TEE_MODE_SIGN, KEY_BITS));
    must(TEE_SetOperationKey(operation, key));
    result = TEE_AsymmetricSignDigest(operation, NULL, 0, digest, digest_size,
                                      signature->memref.buffer, &signature->memref.size);
    TEE_FreeOperation(operation);
    TEE_CloseObject(key);
    return result;
}
