/* The key store. A key's name in storage is its client's identity and its slot. */
#include "signing.h"
#include "tkvm_keys.h"

static struct {
    TEE_UUID client;
    uint32_t slot;
} name;

TEE_Result TA_CreateEntryPoint(void) { return TEE_SUCCESS; }

void TA_DestroyEntryPoint(void) {}

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[4], void** session) {
    (void)types, (void)params, (void)session;
    TEE_Identity client;
    if (TEE_GetPropertyAsIdentity(TEE_PROPSET_CURRENT_CLIENT, "gpd.client.identity", &client) !=
            TEE_SUCCESS ||
        client.login == TEE_LOGIN_PUBLIC) {
        return TEE_ERROR_ACCESS_DENIED;
    }
    name.client = client.uuid;
    return TEE_SUCCESS;
}

void TA_CloseSessionEntryPoint(void* session) { (void)session; }

static TEE_Result delete_key(void) {
    TEE_ObjectHandle key;
    const TEE_Result result = TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, &name, sizeof name,
                                                       TEE_DATA_FLAG_ACCESS_WRITE_META, &key);
    return result == TEE_SUCCESS ? TEE_CloseAndDeletePersistentObject1(key) : result;
}

TEE_Result TA_InvokeCommandEntryPoint(void* session, uint32_t command, uint32_t types,
                                      TEE_Param params[4]) {
    static const uint32_t expected[] = {
        [KEYS_GENERATE] = TEE_PARAM_TYPES(VALUE, NONE, NONE, NONE),
        [KEYS_PUBLIC_KEY] = TEE_PARAM_TYPES(VALUE, OUT, NONE, NONE),
        [KEYS_SIGN] = TEE_PARAM_TYPES(VALUE, IN, OUT, NONE),
        [KEYS_DELETE] = TEE_PARAM_TYPES(VALUE, NONE, NONE, NONE),
    };
    (void)session;
    if (command >= sizeof expected / sizeof *expected) {
        return TEE_ERROR_NOT_SUPPORTED;
    }
    if (types != expected[command] || params[0].value.a >= KEYS_SLOTS) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    name.slot = params[0].value.a;
    switch (command) {
    case KEYS_GENERATE:
        return generate_key(&name, sizeof name);
    case KEYS_PUBLIC_KEY:
        return give_public_key(&name, sizeof name, &params[1]);
    case KEYS_SIGN:
        return sign(&name, sizeof name, params[1].memref.buffer, params[1].memref.size, &params[2]);
    default:
        return delete_key();
    }
}
