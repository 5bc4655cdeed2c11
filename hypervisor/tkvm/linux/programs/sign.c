/* sign MESSAGE: has the TEE sign it with the caller's first key, which is made if there is none.
 * Prints the public key and the signature. It runs on the host and in a guest. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "tee_client_api.h"
#include "tkvm_keys.h"

#define SLOT 0

static void check(TEEC_Result result, const char* step) {
    if (result != TEEC_SUCCESS) {
        errx(1, "cannot %s: error %#x", step, result);
    }
}

static void print(const char* name, const uint8_t* bytes, size_t size) {
    printf("%s ", name);
    for (size_t n = 0; n < size; n++) {
        printf("%02x", bytes[n]);
    }
    printf("\n");
}

static void print_key(TEEC_Session* session) {
    uint8_t key[KEYS_PUBLIC_KEY_BYTES];
    TEEC_Operation generate = {.paramTypes = TEEC_VALUE_INPUT, .params[0].value.a = SLOT};
    const TEEC_Result result = TEEC_InvokeCommand(session, KEYS_GENERATE, &generate, NULL);
    check(result == TEEC_ERROR_ACCESS_CONFLICT ? TEEC_SUCCESS : result, "make a key");
    TEEC_Operation read = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_VALUE_INPUT, TEEC_MEMREF_TEMP_OUTPUT, 0, 0),
        .params = {{.value.a = SLOT}, {.tmpref = {key, sizeof key}}},
    };
    check(TEEC_InvokeCommand(session, KEYS_PUBLIC_KEY, &read, NULL), "read the key");
    print("key", key, sizeof key);
}

static void print_signature(TEEC_Context* context, TEEC_Session* session, const char* text) {
    TEEC_SharedMemory message = {.size = strlen(text), .flags = TEEC_MEM_INPUT};
    TEEC_SharedMemory signature = {.size = KEYS_SIGNATURE_BYTES, .flags = TEEC_MEM_OUTPUT};
    check(TEEC_AllocateSharedMemory(context, &message), "share the message");
    check(TEEC_AllocateSharedMemory(context, &signature), "share the signature");
    memcpy(message.buffer, text, message.size);
    TEEC_Operation sign = {
        .paramTypes = TEEC_PARAM_TYPES(TEEC_VALUE_INPUT, TEEC_MEMREF_WHOLE, TEEC_MEMREF_WHOLE, 0),
        .params = {{.value.a = SLOT}, {.memref.parent = &message}, {.memref.parent = &signature}},
    };
    check(TEEC_InvokeCommand(session, KEYS_SIGN, &sign, NULL), "sign");
    print("signature", signature.buffer, signature.size);
    TEEC_ReleaseSharedMemory(&signature);
    TEEC_ReleaseSharedMemory(&message);
}

int main(int count, char** arguments) {
    if (count != 2) {
        errx(2, "usage: sign MESSAGE");
    }
    static const TEEC_UUID keys = KEYS_UUID;
    TEEC_Context context;
    TEEC_Session session;
    check(TEEC_InitializeContext(NULL, &context), "reach the TEE");
    check(TEEC_OpenSession(&context, &session, &keys, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL),
          "open the key store");
    print_key(&session);
    print_signature(&context, &session, arguments[1]);
    TEEC_CloseSession(&session);
    TEEC_FinalizeContext(&context);
    return 0;
}
