#include <err.h>
#include <string.h>

#include "launcher.h"
#include "tkvm_attestation.h"

#define PART_BYTES (TKVM_WINDOW_BYTES / 4)

static TEEC_Result send(TEEC_Session* session, uint32_t command, TEEC_SharedMemory* part,
                        const void* bytes, size_t size) {
    memcpy(part->buffer, bytes, size);
    TEEC_Operation operation = {.paramTypes = TEEC_MEMREF_PARTIAL_INPUT,
                                .params[0].memref = {part, size, 0}};
    return TEEC_InvokeCommand(session, command, &operation, NULL);
}

/* `image` is the VM's memory, so the file may change meanwhile to no effect. */
void attest(TEEC_Context* context, const char* name, const uint8_t* image, size_t size) {
    static const TEEC_UUID service = ATTESTATION_UUID;
    TEEC_Session session;
    TEEC_SharedMemory part = {.size = PART_BYTES, .flags = TEEC_MEM_INPUT};
    TEEC_Result result = TEEC_AllocateSharedMemory(context, &part);
    if (result == TEEC_SUCCESS) {
        result = TEEC_OpenSession(context, &session, &service, TEEC_LOGIN_PUBLIC, NULL, NULL, NULL);
    }
    for (size_t done = 0; done < size && result == TEEC_SUCCESS; done += PART_BYTES) {
        const size_t next = size - done < PART_BYTES ? size - done : PART_BYTES;
        result = send(&session, ATTESTATION_MEASURE, &part, image + done, next);
    }
    if (result == TEEC_SUCCESS) {
        result = send(&session, ATTESTATION_VERIFY, &part, name, strlen(name));
    }
    if (result == TEEC_ERROR_SECURITY) {
        errx(1, "%s is refused: this is not the image that the TEE knows", name);
    }
    if (result != TEEC_SUCCESS) {
        errx(1, "%s is refused: the TEE cannot attest it (error %#x)", name, result);
    }
    TEEC_CloseSession(&session);
    TEEC_ReleaseSharedMemory(&part);
}
