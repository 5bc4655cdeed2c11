/* Has the key store sign a message, and prints the key and the signature. */
#include "guest.h"
#include "tee_client_api.h"
#include "tkvm_keys.h"

static const char message[] = "hello from the Normal world";

static void print_bytes(const char* name, const uint8_t* bytes, size_t size) {
    print(name);
    for (size_t n = 0; n < 2 * size; n++) {
        print((const char[]){"0123456789abcdef"[bytes[n / 2] >> (n % 2 ? 0 : 4) & 0xFU], 0});
    }
    print("\n");
}

static TEEC_Result sign(TEEC_Session* session) {
    TEEC_Operation operation = {.paramTypes = TEEC_VALUE_INPUT}; /* slot 0 */
    TEEC_Result result = TEEC_InvokeCommand(session, KEYS_GENERATE, &operation, NULL);
    if (result != TEEC_SUCCESS && result != TEEC_ERROR_ACCESS_CONFLICT) {
        return result;
    }
    print(result == TEEC_SUCCESS ? "made a key\n" : "found the key of an earlier boot\n");

    uint8_t key[KEYS_PUBLIC_KEY_BYTES];
    operation.paramTypes = TEEC_PARAM_TYPES(TEEC_VALUE_INPUT, TEEC_MEMREF_TEMP_OUTPUT, 0, 0);
    operation.params[1].tmpref = (TEEC_TempMemoryReference){key, sizeof key};
    result = TEEC_InvokeCommand(session, KEYS_PUBLIC_KEY, &operation, NULL);
    if (result != TEEC_SUCCESS) {
        return result;
    }
    print_bytes("key ", key, sizeof key);

    uint8_t signature[KEYS_SIGNATURE_BYTES];
    operation.paramTypes =
        TEEC_PARAM_TYPES(TEEC_VALUE_INPUT, TEEC_MEMREF_TEMP_INPUT, TEEC_MEMREF_TEMP_OUTPUT, 0);
    operation.params[1].tmpref = (TEEC_TempMemoryReference){(void*)message, strlen(message)};
    operation.params[2].tmpref = (TEEC_TempMemoryReference){signature, sizeof signature};
    result = TEEC_InvokeCommand(session, KEYS_SIGN, &operation, NULL);
    if (result == TEEC_SUCCESS) {
        print_bytes("signature ", signature, sizeof signature);
    }
    return result;
}

int main(void) {
    TEEC_Context context;
    TEEC_Session session;
    TEEC_Result result = TEEC_InitializeContext("signer", &context);
    if (result == TEEC_SUCCESS) {
        result = TEEC_OpenSession(&context, &session, &(TEEC_UUID)KEYS_UUID, TEEC_LOGIN_PUBLIC,
                                  NULL, NULL, NULL);
        if (result == TEEC_SUCCESS) {
            result = sign(&session);
            TEEC_CloseSession(&session);
        }
        TEEC_FinalizeContext(&context);
    }
    print("result ");
    print_hex(result);
    print("\n");
    return 0;
}
