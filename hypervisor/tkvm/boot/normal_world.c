/* The last stage of the trusted boot. BL2 has checked this image, and so the references in it. */
#include "normal_world.h"

#include "guest.h"
#include "instance.h"
#include "stop.h"
#include "tkvm_attestation.h"

#define CHUNK_BYTES (256U << 10) /* each is within any time limit */

static const struct {
    const char* reference;
    uintptr_t address;
    size_t size;
} parts[] = BOOT_PARTS; /* the last has no name */

static struct instance attestation;

static bool invoke(uint32_t command, uintptr_t address, size_t size) {
    struct operation operation = {
        command, TEE_PARAM_TYPE_MEMREF_INPUT, {{.memref = {(void*)address, size}}}, 0, 0};
    instance_enter(&attestation, ENTRY_INVOKE, &operation);
    return operation.result == TEE_SUCCESS;
}

static bool is_known(const char* reference, uintptr_t address, size_t size) {
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        const size_t left = size - done;
        if (!invoke(ATTESTATION_MEASURE, address + done, left < CHUNK_BYTES ? left : CHUNK_BYTES)) {
            return false;
        }
    }
    /* References are the Normal world's memory, none of which is in use yet. */
    const size_t length = strlen(reference);
    const bool known =
        invoke(ATTESTATION_VERIFY, (uintptr_t)memcpy((void*)DRAM_BASE, reference, length), length);
    memset((void*)DRAM_BASE, 0, length);
    flush_data(DRAM_BASE, length);
    return known;
}

void check_normal_world(void) {
    static struct instance_memory memory __attribute__((section(".noinit")));
    if (!parts[0].reference) {
        return;
    }
    instance_create(&attestation, &memory, &applications[0], &(TEE_Identity){0});
    instance_enter(&attestation, ENTRY_OPEN, &(struct operation){0});
    for (size_t n = 0; parts[n].reference; n++) {
        if (!is_known(parts[n].reference, parts[n].address, parts[n].size)) {
            stop_boot(parts[n].reference);
        }
    }
    instance_destroy(&attestation);
    say("trusted boot: the Normal world is as it was built\n");
}
