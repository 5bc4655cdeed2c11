/* The attestation service. The key of its reports is made when it is first needed. */
#include "signing.h"
#include "system.h"
#include "tkvm_attestation.h"

static const struct {
    char name[ATTESTATION_NAME_BYTES];
    uint8_t digest[32];
} references[] = REFERENCES; /* the last has no name */

static const char key[] = "reports";
static TEE_OperationHandle measurement;
static struct attestation_report last;

TEE_Result TA_CreateEntryPoint(void) {
    return TEE_AllocateOperation(&measurement, TEE_ALG_SHA256, TEE_MODE_DIGEST, 0);
}

void TA_DestroyEntryPoint(void) { TEE_FreeOperation(measurement); }

TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[4], void** session) {
    (void)types, (void)params, (void)session;
    return TEE_SUCCESS;
}

void TA_CloseSessionEntryPoint(void* session) { (void)session; }

static TEE_Result verify(const TEE_Param* name) {
    if (name->memref.size > sizeof last.name) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    last = (struct attestation_report){.version = ATTESTATION_REPORT_VERSION,
                                       .result = TEE_ERROR_ITEM_NOT_FOUND};
    TEE_MemMove(last.name, name->memref.buffer, name->memref.size);
    size_t size = sizeof last.digest;
    TEE_DigestDoFinal(measurement, NULL, 0, last.digest, &size);
    for (size_t n = 0; references[n].name[0]; n++) {
        if (!TEE_MemCompare(references[n].name, last.name, sizeof last.name)) {
            const int32_t differs = TEE_MemCompare(references[n].digest, last.digest, size);
            last.result = differs ? TEE_ERROR_SECURITY : TEE_SUCCESS;
        }
    }
    return last.result;
}

static TEE_Result ensure_key(void) {
    const TEE_Result result = generate_key(key, sizeof key);
    return result == TEE_ERROR_ACCESS_CONFLICT ? TEE_SUCCESS : result;
}

static TEE_Result report(const TEE_Param* nonce, TEE_Param* copy, TEE_Param* signature) {
    if (nonce->memref.size != sizeof last.nonce) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    if (!last.version) {
        return TEE_ERROR_BAD_STATE;
    }
    const size_t room = copy->memref.size;
    copy->memref.size = sizeof last;
    if (room < sizeof last) {
        return TEE_ERROR_SHORT_BUFFER;
    }
    TEE_MemMove(last.nonce, nonce->memref.buffer, sizeof last.nonce);
    TEE_MemMove(copy->memref.buffer, &last, sizeof last);
    const TEE_Result result = ensure_key();
    return result == TEE_SUCCESS ? sign(key, sizeof key, &last, sizeof last, signature) : result;
}

TEE_Result TA_InvokeCommandEntryPoint(void* session, uint32_t command, uint32_t types,
                                      TEE_Param params[4]) {
    static const uint32_t expected[] = {
        [ATTESTATION_MEASURE] = TEE_PARAM_TYPES(IN, NONE, NONE, NONE),
        [ATTESTATION_VERIFY] = TEE_PARAM_TYPES(IN, NONE, NONE, NONE),
        [ATTESTATION_REPORT] = TEE_PARAM_TYPES(IN, OUT, OUT, NONE),
        [ATTESTATION_PUBLIC_KEY] = TEE_PARAM_TYPES(OUT, NONE, NONE, NONE),
    };
    (void)session;
    if (command >= sizeof expected / sizeof *expected) {
        return TEE_ERROR_NOT_SUPPORTED;
    }
    if (types != expected[command]) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    switch (command) {
    case ATTESTATION_MEASURE:
        TEE_DigestUpdate(measurement, params[0].memref.buffer, params[0].memref.size);
        return TEE_SUCCESS;
    case ATTESTATION_VERIFY:
        return verify(&params[0]);
    case ATTESTATION_REPORT:
        return report(&params[0], &params[1], &params[2]);
    default: {
        const TEE_Result result = ensure_key();
        return result == TEE_SUCCESS ? give_public_key(key, sizeof key, &params[0]) : result;
    }
    }
}
