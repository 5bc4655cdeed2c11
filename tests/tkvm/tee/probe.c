/* A trusted application that does what it is told, however unwise. */
#include "probe.h"

#include "mailbox.h"
#include "tee_internal_api.h"

extern struct mailbox mailbox;
TEE_Result ask(enum service service);

static uint32_t count = 100;

TEE_Result TA_CreateEntryPoint(void) { return TEE_SUCCESS; }

void TA_DestroyEntryPoint(void) {}

/* A value is the result to give. */
TEE_Result TA_OpenSessionEntryPoint(uint32_t types, TEE_Param params[4], void** session) {
    *session = &count;
    return types == TEE_PARAM_TYPE_VALUE_INPUT ? params[0].value.a : TEE_SUCCESS;
}

/* Leaves a trace, if the session has counted. */
void TA_CloseSessionEntryPoint(void* session) {
    if (count > 100) {
        TEE_CreatePersistentObject(TEE_STORAGE_PRIVATE, "closed", 6, TEE_DATA_FLAG_OVERWRITE,
                                   TEE_HANDLE_NULL, session, sizeof count, NULL);
    }
}

static uintptr_t address_in(const TEE_Param* param) {
    return (uint64_t)param->value.b << 32 | param->value.a;
}

static void give_address(TEE_Param* param, const void* address) {
    param->value.a = (uintptr_t)address;
    param->value.b = (uint64_t)(uintptr_t)address >> 32;
}

static uint32_t recurse(uint32_t depth) {
    volatile uint32_t frame[64] = {depth};
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

static void try_privilege(uint32_t which) {
    switch (which) {
    case 0:
        __asm__ volatile("smc #0");
        return;
    case 1:
        __asm__ volatile("hvc #0");
        return;
    case 2:
        __asm__ volatile("msr ttbr0_el1, xzr");
        return;
    case 3:
        __asm__ volatile("msr daifset, #15");
        return;
    case 4:
        __asm__ volatile("msr cntps_ctl_el1, xzr");
        return;
    case 5:
        __asm__ volatile("wfi");
        return;
    case 6:
        __asm__ volatile("mov x0, #0x18; hlt #0xF000" ::: "x0");
        return;
    default:
        ask(99);
    }
}

static TEE_Result reverse(const TEE_Param* from, TEE_Param* to) {
    const size_t room = to->memref.size, size = from->memref.size;
    to->memref.size = size;
    for (size_t n = 0; n < size && size <= room; n++) {
        ((uint8_t*)to->memref.buffer)[n] = ((uint8_t*)from->memref.buffer)[size - 1 - n];
    }
    return size <= room ? TEE_SUCCESS : TEE_ERROR_SHORT_BUFFER;
}

static TEE_Result load(const TEE_Param* id, TEE_Param* data) {
    TEE_ObjectHandle object;
    const TEE_Result result =
        TEE_OpenPersistentObject(TEE_STORAGE_PRIVATE, id->memref.buffer, id->memref.size,
                                 TEE_DATA_FLAG_ACCESS_READ, &object);
    if (result == TEE_SUCCESS) {
        TEE_ReadObjectData(object, data->memref.buffer, data->memref.size, &data->memref.size);
        TEE_CloseObject(object);
    }
    return result;
}

TEE_Result TA_InvokeCommandEntryPoint(void* session, uint32_t command, uint32_t types,
                                      TEE_Param params[4]) {
    (void)types;
    TEE_Param *const first = &params[0], *const second = &params[1];
    switch (command) {
    case PROBE_COUNT:
        first->value.a = ++*(uint32_t*)session;
        break;
    case PROBE_ADD:
        second->value.a += first->value.a;
        second->value.b += first->value.b;
        first->value.a = 0;
        break;
    case PROBE_REVERSE:
        return reverse(first, second);
    case PROBE_INCREMENT:
        for (size_t n = 0; n < first->memref.size; n++) {
            ((uint8_t*)first->memref.buffer)[n]++;
        }
        break;
    case PROBE_LOCATE:
        give_address(second, first->memref.buffer);
        give_address(&params[2], &count);
        break;
    case PROBE_READ:
        second->value.a = *(volatile uint32_t*)address_in(second);
        break;
    case PROBE_WRITE:
        *(volatile uint32_t*)address_in(second) = 0xBAD;
        break;
    case PROBE_JUMP:
        ((void (*)(void))address_in(second))();
        break;
    case PROBE_PANIC:
        TEE_Panic(0xC0DE);
    case PROBE_SPIN:
        for (;;) {
            ++*(volatile uint32_t*)first->memref.buffer;
        }
    case PROBE_RECURSE:
        return recurse(1000);
    case PROBE_PRIVILEGED:
        try_privilege(first->value.a);
        break;
    case PROBE_STORE:
        return TEE_CreatePersistentObject(
            TEE_STORAGE_PRIVATE, first->memref.buffer, first->memref.size, TEE_DATA_FLAG_OVERWRITE,
            TEE_HANDLE_NULL, second->memref.buffer, second->memref.size, NULL);
    case PROBE_LOAD:
        return load(first, second);
    case PROBE_OVERSIZE:
        mailbox.object.id_size = first->value.a;
        mailbox.object.size = first->value.b;
        return ask(SERVICE_STORE);
    case PROBE_RANDOM:
        TEE_GenerateRandom(first->memref.buffer, first->memref.size);
        break;
    case PROBE_IDENTITY:
        return TEE_GetPropertyAsIdentity(TEE_PROPSET_CURRENT_CLIENT, "gpd.client.identity",
                                         first->memref.buffer);
    default:
        return TEE_ERROR_NOT_SUPPORTED;
    }
    return TEE_SUCCESS;
}
