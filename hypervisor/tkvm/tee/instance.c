/* An instance's address space lasts for one entry. It holds the application's code, the instance's
 * data and stack, and the pages of that entry's references. To stop an instance, an interrupt
 * handler takes its code away, and so the instance's next instruction is a fault like any other. */
#include "instance.h"

#include "FreeRTOS.h"
#include "entropy.h"
#include "guest.h"
#include "task.h"
#include "tkvm_message.h"

#define STACK_TOP(image) ((image)->base + (1U << 20))
#define BLOCK_BYTES (2UL << 20)
#define REFERENCE_BASE(n) (USER_BASE + 2UL * TKVM_LARGEST_WINDOW * (1U + (n)))

static volatile struct {
    struct space* space;
    const struct image* image;
    TaskHandle_t task;
    uint32_t ticks;
    bool forbidden;
} running;

static void stop(void) {
    const struct image* const image = running.image;
    if (running.space) {
        space_unmap(running.space, image->base, image->code_end - image->base);
        running.space = NULL;
    }
}

void forbid_instances(bool forbidden) {
    running.forbidden = forbidden;
    if (forbidden) {
        stop();
    }
}

/* The time of more urgent tasks does not count. */
void tee_tick(void) {
    if (running.space && xTaskGetCurrentTaskHandle() == running.task &&
        ++running.ticks > TEE_TIME_LIMIT_TICKS) {
        stop();
    }
}

static void wipe(const struct instance* instance) {
    const struct image* const image = instance->application->image;
    memset(instance->memory->data, 0, image->data_end - image->constants_end);
    memset(instance->memory->stack, 0, STACK_BYTES);
}

static const uint8_t* bytes_at(const struct image* image, uintptr_t address) {
    return (const uint8_t*)image + (address - image->base);
}

void instance_create(struct instance* instance, struct instance_memory* memory,
                     const struct application* application, const TEE_Identity* client) {
    const struct image* const image = application->image;
    *instance =
        (struct instance){application, {.pc = image->entry, .user_sp = STACK_TOP(image)}, memory};
    wipe(instance);
    memcpy(memory->data, bytes_at(image, image->constants_end),
           image->filled_end - image->constants_end);
    memory->mailbox.client = *client;
}

void instance_destroy(struct instance* instance) {
    if (instance->application) {
        wipe(instance);
        memset(instance, 0, sizeof *instance);
    }
}

static bool map_instance(struct space* space, const struct instance* instance) {
    const struct image* const image = instance->application->image;
    return space_map(space, image->base, (uintptr_t)image, image->code_end - image->base,
                     USER_CODE) &&
           space_map(space, image->code_end, (uintptr_t)bytes_at(image, image->code_end),
                     image->constants_end - image->code_end, USER_CONSTANTS) &&
           space_map(space, image->constants_end, (uintptr_t)instance->memory->data,
                     image->data_end - image->constants_end, USER_DATA) &&
           space_map(space, STACK_TOP(image) - STACK_BYTES, (uintptr_t)instance->memory->stack,
                     STACK_BYTES, USER_DATA);
}

/* A reference keeps its place in a block, so that the largest needs only two tables. */
static bool lend(struct space* space, uint32_t index, uint32_t type, TEE_Param* param) {
    const uintptr_t physical = (uintptr_t)param->memref.buffer;
    if (!(type & TKVM_MEMORY) || !physical) {
        return true;
    }
    const uintptr_t address = REFERENCE_BASE(index) + physical % BLOCK_BYTES;
    const size_t before = physical % PAGE_BYTES;
    const size_t size = (before + param->memref.size + PAGE_BYTES - 1) & -PAGE_BYTES;
    param->memref.buffer = (void*)address;
    return !param->memref.size ||
           space_map(space, address - before, physical - before, size,
                     MAP_NON_SECURE | (type & TKVM_OUTPUT ? USER_DATA : USER_CONSTANTS));
}

static void report_death(const struct instance* instance, const char* how, uint64_t detail) {
    print("tee: ");
    print(instance->application->name);
    print(" was killed at ");
    print_hex(instance->registers.pc);
    print(how);
    print_hex(detail);
    print("\n");
}

/* Returns whether the entry point returned. */
static bool serve(struct instance* instance, const struct space* space) {
    struct mailbox* const mailbox = &instance->memory->mailbox;
    const uint8_t* const owner = instance->application->uuid;
    for (;;) {
        space_run(space, &instance->registers);
        if (EXCEPTION_CLASS(&instance->registers) != CLASS_SVC) {
            if (running.space) {
                report_death(instance, " for a fault, with ESR ", instance->registers.syndrome);
            } else if (!running.forbidden) {
                report_death(instance, " for its time, at tick ", xTaskGetTickCount());
            }
            return false;
        }
        switch (instance->registers.x[0]) {
        case SERVICE_RETURN:
            return true;
        case SERVICE_ENTROPY:
            mailbox->result = gather_entropy(mailbox->entropy);
            break;
        case SERVICE_LOAD:
            mailbox->result = storage_load(owner, &mailbox->object);
            break;
        case SERVICE_STORE:
            mailbox->result = storage_store(owner, &mailbox->object);
            break;
        case SERVICE_REMOVE:
            mailbox->result = storage_remove(owner, &mailbox->object);
            break;
        default:
            report_death(instance, " for a panic, with code ", mailbox->result);
            return false;
        }
    }
}

static bool run(struct instance* instance, struct space* space) {
    taskENTER_CRITICAL();
    const bool allowed = !running.forbidden;
    running.space = allowed ? space : NULL;
    running.image = instance->application->image;
    running.task = xTaskGetCurrentTaskHandle();
    running.ticks = 0;
    taskEXIT_CRITICAL();
    const bool returned = allowed && serve(instance, space);
    running.space = NULL;
    return returned;
}

void instance_enter(struct instance* instance, enum entry entry, struct operation* operation) {
    operation->origin = TEE_ORIGIN_TEE;
    operation->result = TEE_ERROR_TARGET_DEAD;
    if (!instance->application) {
        return;
    }
    struct mailbox* const mailbox = &instance->memory->mailbox;
    mailbox->entry = entry;
    mailbox->command = operation->command;
    mailbox->types = operation->types;
    struct space* const space = space_create();
    bool mapped = space && map_instance(space, instance);
    for (uint32_t n = 0; mapped && n < TKVM_PARAMETERS; n++) {
        mailbox->params[n] = operation->params[n];
        mapped = lend(space, n, TKVM_TYPE(operation->types, n), &mailbox->params[n]);
    }
    configASSERT(mapped); /* there is one space at a time, with a dozen tables at most */
    const bool returned = run(instance, space);
    space_destroy(space);
    if (returned) {
        memcpy(operation->params, mailbox->params, sizeof operation->params);
        operation->origin = TEE_ORIGIN_TRUSTED_APP;
        operation->result = mailbox->result;
    } else {
        instance_destroy(instance);
    }
}
