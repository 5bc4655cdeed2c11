/* The tables that are generated from the system file. */
#pragma once

#include "a9.h"

enum mapping_kind { MAP_MEMORY, MAP_UNCACHED, MAP_DEVICE, MAP_GUEST };

/* Every task sees its memory and its devices at their physical addresses. */
struct mapping {
    uint32_t address, size;
    enum mapping_kind kind;
};

/* These bits of this register open a device to the normal world. */
struct gate {
    uint32_t address, bits;
};

struct vm_config {
    uint32_t segments; /* for TZ_DDR_RAM */
    const struct gate* gates;
    uint32_t gate_count;
    uint32_t record; /* in partition_faults */
};

struct task {
    uint32_t base, size; /* of its own memory, where it starts */
    uint32_t priority;
    uint32_t first_spare_thread, spare_threads;
    uint32_t callees, peers; /* a bit for each task that it may send to, and notify */
    uint32_t interrupts[3];  /* a bit for each */
    const struct mapping* mappings;
    uint32_t mapping_count;
    const struct vm_config* vm; /* if it is a VMM */
    uint32_t record;
};

struct config {
    const struct task* tasks;
    uint32_t task_count, thread_count;
    uint32_t slice;              /* in ticks */
    uint32_t secure_ethernet;    /* a bit for each controller that a task drives */
    uint32_t megabits[2];        /* of each one's link, or 0 to leave its clock */
    uint32_t kernel, kernel_end; /* its memory, in whole megabytes */
};

extern const struct config config;

/* For a debugger: the last fault of each image but the kernel's. */
struct fault_record {
    uint32_t count, fault, pc, address;
};

extern struct fault_record partition_faults[];
