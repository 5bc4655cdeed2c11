// SPDX-License-Identifier: GPL-2.0-only
// A window as a file, which is the same in the host and in a guest.
#include <linux/fs.h>
#include <linux/mm.h>

#include "window.h"

static struct window* window_of(struct file* file) {
    return container_of(file->private_data, struct window, file);
}

static int window_open(struct inode* inode, struct file* file) {
    struct window* window = window_of(file);
    if (atomic_xchg(&window->in_use, 1))
        return -EBUSY;
    const int error = window->operations->open ? window->operations->open(window) : 0;
    if (error)
        atomic_set_release(&window->in_use, 0);
    return error;
}

// A mapping holds its file, so none is left by now.
static int window_release(struct inode* inode, struct file* file) {
    struct window* window = window_of(file);
    window->operations->close(window);
    atomic_set_release(&window->in_use, 0);
    return 0;
}

static int window_mmap(struct file* file, struct vm_area_struct* area) {
    if (!(area->vm_flags & VM_SHARED))
        return -EINVAL;
    return vm_iomap_memory(area, window_of(file)->address, TKVM_WINDOW_BYTES);
}

static long window_ioctl(struct file* file, unsigned command, unsigned long argument) {
    struct window* window = window_of(file);
    if (command == TKVM_DEVICE_SUBMIT)
        return tkvm_errno(window->operations->submit(window, argument));
    if (command == TKVM_DEVICE_WAIT)
        return wait_event_interruptible(window->waiting, atomic_xchg(&window->answered, 0));
    if (!window->operations->control)
        return -ENOTTY;
    return window->operations->control(window, command, (void __user*)argument);
}

static const struct file_operations window_file = {
    .open = window_open,
    .release = window_release,
    .mmap = window_mmap,
    .unlocked_ioctl = window_ioctl,
};

int tkvm_window_register(struct window* window, const char* name, phys_addr_t address,
                         const struct window_operations* operations) {
    window->file = (struct miscdevice){MISC_DYNAMIC_MINOR, name, &window_file};
    window->address = address;
    window->operations = operations;
    init_waitqueue_head(&window->waiting);
    return misc_register(&window->file);
}

void tkvm_window_answered(struct window* window) {
    atomic_set(&window->answered, 1);
    wake_up_interruptible(&window->waiting);
}

int tkvm_errno(long result) {
    switch (result) {
    case TKVM_OK:
        return 0;
    case TKVM_UNKNOWN_CALL:
        return -ENODEV;
    case TKVM_DENIED:
        return -EACCES;
    case TKVM_BUSY:
        return -EBUSY;
    default:
        return -EINVAL;
    }
}
