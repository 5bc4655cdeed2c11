// SPDX-License-Identifier: GPL-2.0-only
// The virtual TEE device. A request is an SMC, which KVM forwards, and an answer is an interrupt.
#include <linux/arm-smccc.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/mod_devicetable.h>
#include <linux/platform_device.h>

#include "window.h"

static struct window only_window;
static void __iomem* reset;

static void guest_close(struct window* window) { writel(1, reset); }

static long guest_submit(struct window* window, unsigned long offset) {
    struct arm_smccc_res returned;
    arm_smccc_smc(TKVM_SUBMIT, offset, 0, 0, 0, 0, 0, 0, &returned);
    return returned.a0;
}

static const struct window_operations guest = {.close = guest_close, .submit = guest_submit};

static irqreturn_t answered(int irq, void* unused) {
    tkvm_window_answered(&only_window);
    return IRQ_HANDLED;
}

static int guest_probe(struct platform_device* device) {
    const struct resource* memory = platform_get_resource(device, IORESOURCE_MEM, 1);
    reset = devm_platform_ioremap_resource(device, 0);
    if (!memory || IS_ERR(reset))
        return -EINVAL;
    return tkvm_window_register(&only_window, "tee", memory->start, &guest)
               ?: request_irq(platform_get_irq(device, 0), answered, 0, "tee", NULL);
}

static const struct of_device_id guest_match[] = {{.compatible = "tkvm,virtual-tee"}, {}};
static struct platform_driver guest_driver = {
    .probe = guest_probe,
    .driver = {.name = "tkvm-guest", .of_match_table = guest_match, .suppress_bind_attrs = true},
};
builtin_platform_driver(guest_driver);
