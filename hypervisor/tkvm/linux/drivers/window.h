// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <linux/miscdevice.h>
#include <linux/wait.h>

#include "calls.h"
#include "tkvm_device.h"

struct window;

// What differs between the host and a guest.
struct window_operations {
    int (*open)(struct window* window); // optional
    void (*close)(struct window* window);
    long (*submit)(struct window* window,
                   unsigned long offset); // returns the Secure world's result
    long (*control)(struct window* window, unsigned command, void __user* argument); // optional
};

struct window {
    struct miscdevice file;
    const struct window_operations* operations;
    phys_addr_t address;
    atomic_t in_use, answered;
    wait_queue_head_t waiting;
};

int tkvm_window_register(struct window* window, const char* name, phys_addr_t address,
                         const struct window_operations* operations);
void tkvm_window_answered(struct window* window);
int tkvm_errno(long result);
