// SPDX-License-Identifier: GPL-2.0-only
// The virtual serial line, as /dev/hvc0.
#include <linux/console.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

#include "../tty/hvc/hvc_console.h"
#include "calls.h"

#define OUTPUT_BUFFER 256

static int get_chars(u32 terminal, char* buffer, int count) {
    int got = 0;
    u32 byte;
    while (got < count && (byte = nizza_read(NIZZA_SERIAL_DATA)) != NIZZA_SERIAL_EMPTY)
        buffer[got++] = byte;
    return got;
}

static int put_chars(u32 terminal, const char* buffer, int count) {
    for (int i = 0; i < count; i++)
        nizza_write(NIZZA_SERIAL_DATA, (u8)buffer[i]);
    return count;
}

static const struct hv_ops operations = {.get_chars = get_chars,
                                         .put_chars = put_chars,
                                         .notifier_add = notifier_add_irq,
                                         .notifier_del = notifier_del_irq,
                                         .notifier_hangup = notifier_hangup_irq};

static int __init nizza_console_init(void) {
    return of_machine_is_compatible("nizza,vm") ? hvc_instantiate(0, 0, &operations) : 0;
}
console_initcall(nizza_console_init);

static int probe(struct platform_device* device) {
    return PTR_ERR_OR_ZERO(hvc_alloc(0, platform_get_irq(device, 0), &operations, OUTPUT_BUFFER));
}

static const struct of_device_id matches[] = {{.compatible = "nizza,serial"}, {}};
static struct platform_driver nizza_serial = {
    .probe = probe, .driver = {.name = "nizza-serial", .of_match_table = matches}};
builtin_platform_driver(nizza_serial);
