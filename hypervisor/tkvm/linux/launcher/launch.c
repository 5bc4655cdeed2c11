/* launch WINDOW IMAGE MEBIBYTES: runs a VM until it powers off.
 *
 * The VM's name is what the kernel says of the window, and the image is attested under that name.
 * So no choice of arguments gives one VM's keys to another's image. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "launcher.h"
#include "tkvm_device.h"

#define LARGEST_MEBIBYTES 1024

static size_t load(const char* path, uint8_t* memory, size_t room) {
    FILE* file = fopen(path, "rb");
    const size_t size = file ? fread(memory, 1, room, file) : 0;
    if (!file || ferror(file)) {
        err(1, "%s", path);
    }
    if (size == 0 || fgetc(file) != EOF) {
        errx(1, "%s: it is empty, or larger than the VM's memory", path);
    }
    fclose(file);
    return size;
}

static void reset(int window) {
    if (ioctl(window, TKVM_DEVICE_RESET)) {
        err(1, "cannot reset the window");
    }
}

static void emulate_access(const struct vm* vm, const char* name, int window) {
    const uint64_t address = vm->run->mmio.phys_addr;
    const bool is_write = vm->run->mmio.is_write;
    uint64_t value;
    memcpy(&value, vm->run->mmio.data, sizeof value);
    if (address - VM_UART < TKVM_PAGE_BYTES && is_write) {
        console_write(vm, address - VM_UART, value);
    } else if (address - VM_UART < TKVM_PAGE_BYTES) {
        value = console_read(vm, address - VM_UART);
        memcpy(vm->run->mmio.data, &value, sizeof value);
    } else if (address == VM_TEE_RESET && is_write) {
        reset(window);
    } else {
        errx(1, "%s is stopped: it has nothing at %#lx", name, address);
    }
}

static void run(const struct vm* vm, const char* name, int window) {
    console_start(name);
    for (;;) {
        if (ioctl(vm->cpu, KVM_RUN, 0UL)) {
            if (errno != EINTR) {
                err(1, "%s is stopped", name);
            }
            console_poll(vm);
        } else if (vm->run->exit_reason == KVM_EXIT_MMIO) {
            emulate_access(vm, name, window);
        } else if (vm->run->exit_reason != KVM_EXIT_SYSTEM_EVENT) {
            errx(1, "%s is stopped: KVM's exit %u", name, vm->run->exit_reason);
        } else if (vm->run->system_event.type != KVM_SYSTEM_EVENT_SHUTDOWN) {
            errx(1, "%s is stopped: it has crashed or reset", name);
        } else {
            return;
        }
    }
}

int main(int count, char** arguments) {
    const long mebibytes = count == 4 ? strtol(arguments[3], NULL, 10) : 0;
    if (mebibytes < 1 || mebibytes > LARGEST_MEBIBYTES) {
        errx(2, "usage: launch WINDOW IMAGE MEBIBYTES");
    }
    TEEC_Context tee;
    struct tkvm_identity identity;
    if (TEEC_InitializeContext(arguments[1], &tee) != TEEC_SUCCESS ||
        ioctl(tee.transport.handle, TKVM_DEVICE_IDENTITY, &identity)) {
        err(1, "%s", arguments[1]);
    }
    const int window = tee.transport.handle;

    const size_t room = (size_t)mebibytes << 20;
    uint8_t* memory = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        err(1, "no memory for %s", identity.name);
    }
    const size_t size = load(arguments[2], memory, room);
    if (ATTESTS) {
        attest(&tee, identity.name, memory, size);
        reset(window);
    }

    const struct vm vm = vm_create();
    vm_map(&vm, 0, VM_MEMORY, memory, room);
    vm_map(&vm, 1, VM_TEE_WINDOW, tee.transport.window, tee.transport.size);
    vm_set_start(&vm, VM_MEMORY, VM_MEMORY + (size - 1) / TKVM_PAGE_BYTES * TKVM_PAGE_BYTES);
    const struct tkvm_binding binding = {vm.file, vm_edge_line(&vm, VM_TEE_SPI)};
    if (ioctl(window, TKVM_DEVICE_BIND, &binding)) {
        err(1, "cannot give %s its window", identity.name);
    }
    run(&vm, identity.name, window);
    return 0;
}
