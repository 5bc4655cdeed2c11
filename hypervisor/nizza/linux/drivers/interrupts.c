// SPDX-License-Identifier: GPL-2.0-only
// The virtual interrupt controller.
#include <linux/irq.h>
#include <linux/irqchip.h>
#include <linux/irqdomain.h>

#include "calls.h"

#define FIRST_ASSIGNED 32 // the GIC's shared interrupts keep their numbers

static struct irq_domain* domain;

static void mask(struct irq_data* irq) { nizza_write(NIZZA_IRQ_MASK, irq->hwirq); }

static void unmask(struct irq_data* irq) { nizza_write(NIZZA_IRQ_UNMASK, irq->hwirq); }

static void complete_assigned(struct irq_data* irq) {
    if (irq->hwirq >= FIRST_ASSIGNED)
        nizza_write(NIZZA_IRQ_COMPLETE, irq->hwirq);
}

static struct irq_chip chip = {
    .name = "nizza", .irq_mask = mask, .irq_unmask = unmask, .irq_eoi = complete_assigned};

static void handle(struct pt_regs* regs) {
    u32 number = nizza_read(NIZZA_IRQ_CLAIM);
    if (number != NIZZA_IRQ_NONE)
        generic_handle_domain_irq(domain, number);
}

static int map(struct irq_domain* owner, unsigned int irq, irq_hw_number_t number) {
    irq_set_chip_and_handler(irq, &chip, handle_fasteoi_irq);
    return 0;
}

static const struct irq_domain_ops operations = {.map = map, .xlate = irq_domain_xlate_onecell};

static int __init nizza_interrupts_init(struct device_node* node, struct device_node* parent) {
    domain = irq_domain_add_linear(node, NIZZA_IRQ_COUNT, &operations, NULL);
    return domain ? set_handle_irq(handle) : -ENOMEM;
}
IRQCHIP_DECLARE(nizza, "nizza,interrupts", nizza_interrupts_init);
