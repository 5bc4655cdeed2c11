// SPDX-License-Identifier: GPL-2.0-only
// The host's windows: one for its own programs, and one for each VM that the device tree names.
// Their memory is never given back, so no late answer can land in another's pages.
#include <asm/unaligned.h>
#include <linux/eventfd.h>
#include <linux/file.h>
#include <linux/interrupt.h>
#include <linux/kvm_host.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "window.h"

#define HOST (TKVM_KERNEL + 1)
#define HOST_IDENTITY "Host" // no VM's name has a capital

struct client {
    struct window window;
    struct tkvm_identity identity;
    struct file* vm;
    struct eventfd_ctx* interrupt;
};

static struct client clients[TKVM_CLIENTS];
static DEFINE_MUTEX(bindings);

static struct client* client_of(struct window* window) {
    return container_of(window, struct client, window);
}

static u32 number_of(struct window* window) { return client_of(window) - clients; }

static int attach(struct window* window) {
    const u32 number = number_of(window);
    const char* name = client_of(window)->identity.name;
    long result = tkvm_call(TKVM_KERNEL, TKVM_ATTACH, number, window->address, TKVM_WINDOW_BYTES);
    if (result == TKVM_UNKNOWN_CALL)
        return 0; // there is no TEE, but a VM still needs its number
    if (result == TKVM_OK)
        result = tkvm_call(TKVM_KERNEL, TKVM_IDENTIFY, number, get_unaligned_le64(name),
                           get_unaligned_le64(name + 8));
    return tkvm_errno(result);
}

static void detach(struct window* window) {
    tkvm_call(TKVM_KERNEL, TKVM_DETACH, number_of(window), 0, 0);
    memset(phys_to_virt(window->address), 0, TKVM_WINDOW_BYTES);
}

static int bind(struct client* client, struct tkvm_binding binding) {
    if (client->vm)
        return -EBUSY;
    struct eventfd_ctx* interrupt = eventfd_ctx_fdget(binding.interrupt);
    if (IS_ERR(interrupt))
        return PTR_ERR(interrupt);
    struct file* vm = fget(binding.vm);
    if (!file_is_kvm(vm)) {
        if (vm)
            fput(vm);
        eventfd_ctx_put(interrupt);
        return -EBADF;
    }
    client->vm = vm;
    client->interrupt = interrupt;
    tkvm_set_vm(number_of(&client->window), vm->private_data);
    return 0;
}

static void host_close(struct window* window) {
    struct client* client = client_of(window);
    tkvm_set_vm(number_of(window), NULL);
    detach(window);
    mutex_lock(&bindings);
    if (client->vm) {
        eventfd_ctx_put(client->interrupt);
        fput(client->vm);
        client->vm = NULL;
    }
    mutex_unlock(&bindings);
}

static long host_submit(struct window* window, unsigned long offset) {
    return tkvm_call(number_of(window), TKVM_SUBMIT, offset, 0, 0);
}

static long host_control(struct window* window, unsigned command, void __user* argument) {
    struct client* client = client_of(window);
    struct tkvm_binding binding;
    switch (command) {
    case TKVM_DEVICE_IDENTITY:
        return copy_to_user(argument, &client->identity, sizeof client->identity) ? -EFAULT : 0;
    case TKVM_DEVICE_RESET:
        detach(window);
        return attach(window);
    case TKVM_DEVICE_BIND:
        if (copy_from_user(&binding, argument, sizeof binding))
            return -EFAULT;
        mutex_lock(&bindings);
        const int error = bind(client, binding);
        mutex_unlock(&bindings);
        return error;
    default:
        return -ENOTTY;
    }
}

static const struct window_operations host = {attach, host_close, host_submit, host_control};

// This is a thread, because it may have to wait for CPU0.
static irqreturn_t deliver_answers(int irq, void* unused) {
    const long answered = tkvm_call(TKVM_KERNEL, TKVM_COLLECT, 0, 0, 0);
    mutex_lock(&bindings);
    for (u32 number = HOST; number < TKVM_CLIENTS; number++) {
        struct client* client = &clients[number];
        if (answered < 0 || !(answered & BIT(number)) || !client->window.address)
            continue;
        if (client->vm)
            eventfd_signal(client->interrupt, 1);
        else
            tkvm_window_answered(&client->window);
    }
    mutex_unlock(&bindings);
    return IRQ_HANDLED;
}

static int add_client(u32 number, const char* identity, const char* file) {
    struct client* client = &clients[number];
    // Page by page, since KVM counts references to each page that it maps.
    void* memory = alloc_pages_exact(TKVM_WINDOW_BYTES, GFP_KERNEL | __GFP_ZERO);
    if (!memory || !file)
        return -ENOMEM;
    strscpy_pad(client->identity.name, identity, sizeof client->identity.name);
    return tkvm_window_register(&client->window, file, virt_to_phys(memory), &host);
}

static int host_probe(struct platform_device* device) {
    int error = add_client(HOST, HOST_IDENTITY, "tee");
    const char* name;
    for (u32 vm = 0; !error && HOST + 1 + vm < TKVM_CLIENTS; vm++)
        if (!of_property_read_string_index(device->dev.of_node, "vms", vm, &name))
            error = add_client(HOST + 1 + vm, name, kasprintf(GFP_KERNEL, "tee-%s", name));
    return error
               ?: request_threaded_irq(platform_get_irq(device, 0), NULL, deliver_answers,
                                       IRQF_ONESHOT, "tee", NULL);
}

static const struct of_device_id host_match[] = {{.compatible = "tkvm,secure-world"}, {}};
static struct platform_driver host_driver = {
    .probe = host_probe,
    .driver = {.name = "tkvm-host", .of_match_table = host_match, .suppress_bind_attrs = true},
};
builtin_platform_driver(host_driver);
