/* Whatever fails ends the launcher, with a message. */
#pragma once

#include <linux/kvm.h>
#include <stdbool.h>

#include "tee_client_api.h"
#include "tkvm_vm.h"

struct vm {
    int file, cpu;
    struct kvm_run* run;
};

struct vm vm_create(void);
void vm_map(const struct vm* vm, uint32_t slot, uint64_t address, void* bytes, size_t size);
void vm_set_start(const struct vm* vm, uint64_t pc, uint64_t x0);
void vm_set_line(const struct vm* vm, uint32_t spi, bool level);
/* Returns an eventfd, each signal of which is an edge. */
int vm_edge_line(const struct vm* vm, uint32_t spi);

/* Each line of output begins with the name. */
void console_start(const char* name);
uint32_t console_read(const struct vm* vm, uint32_t offset);
void console_write(const struct vm* vm, uint32_t offset, uint32_t value);
void console_poll(const struct vm* vm);

void attest(TEEC_Context* context, const char* name, const uint8_t* image, size_t size);
