/* A window as a file: /dev/tee for the programs of the host or of a guest, and /dev/tee-NAME for
 * the launcher of a VM. One context has it open at a time, and maps it whole. Closing it closes its
 * sessions and wipes it. */
#pragma once

#include <linux/ioctl.h>
#include <linux/types.h>

#include "tkvm_vm.h"

struct tkvm_identity {
    char name[16 + 1];
};

struct tkvm_binding {
    __s32 vm;        /* KVM's file */
    __s32 interrupt; /* an eventfd, which is signalled for each answer */
};

/* The argument is the message's offset. */
#define TKVM_DEVICE_SUBMIT _IO('K', 0xE0)
/* Sleeps until an answer has come since the last wait. */
#define TKVM_DEVICE_WAIT _IO('K', 0xE1)

/* These are only the host's. */
#define TKVM_DEVICE_IDENTITY _IOR('K', 0xE2, struct tkvm_identity)
/* Closes the sessions and wipes the window. */
#define TKVM_DEVICE_RESET _IO('K', 0xE3)
/* Until the file is closed, the VM's SMCs are this window's client's. */
#define TKVM_DEVICE_BIND _IOW('K', 0xE4, struct tkvm_binding)
