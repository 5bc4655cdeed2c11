/* Arm's interrupt controller, versions 1 and 2. Non-secure accesses see only Non-secure interrupts.
 * A board's own gic.h says where it is. */
#pragma once

#define GIC_FIRST_SHARED_ID 32U
#define GIC_ID_MASK 0x3FFU

struct gic_distributor {
    reg32 control, reserved0[31];
    reg32 non_secure[32], set_enable[32], clear_enable[32], set_pending[32], clear_pending[32];
    reg32 active[32], reserved1[32];
    volatile uint8_t priority[1024], targets[1024];
    reg32 trigger[64]; /* two bits for each id */
};

struct gic_interface {
    reg32 control, priority_mask, binary_point, acknowledge, end_of_interrupt, running_priority;
    reg32 highest_pending, non_secure_binary_point;
};

#define GICD ((struct gic_distributor*)GICD_BASE)
#define GICC ((struct gic_interface*)GICC_BASE)

/* Of both control registers. The first enables the interrupts of the world that writes it. */
#define GIC_ENABLE BIT(0)
#define GIC_ENABLE_NON_SECURE BIT(1)
#define GICC_SECURE_AS_FIQ BIT(3)
#define GIC_OPEN_MASK 0xF8U
#define GIC_IDLE_PRIORITY 0xFFU

static inline bool gic_bit(const reg32* bits, uint32_t id) {
    return (bits[id / 32U] & BIT(id % 32U)) != 0U;
}

static inline void gic_enable(uint32_t id) { GICD->set_enable[id / 32U] = BIT(id % 32U); }
static inline void gic_disable(uint32_t id) { GICD->clear_enable[id / 32U] = BIT(id % 32U); }
static inline void gic_set_pending(uint32_t id) { GICD->set_pending[id / 32U] = BIT(id % 32U); }
static inline void gic_clear_pending(uint32_t id) { GICD->clear_pending[id / 32U] = BIT(id % 32U); }

static inline void gic_set_non_secure(uint32_t id, bool non_secure) {
    const uint32_t others = GICD->non_secure[id / 32U] & ~BIT(id % 32U);
    GICD->non_secure[id / 32U] = non_secure ? others | BIT(id % 32U) : others;
}

static inline bool gic_is_edge_triggered(uint32_t id) {
    return gic_bit(GICD->trigger, 2U * id + 1U);
}

static inline void gic_set_edge_triggered(uint32_t id, bool edge) {
    const uint32_t bit = BIT(2U * (id % 16U) + 1U);
    const uint32_t others = GICD->trigger[id / 16U] & ~bit;
    GICD->trigger[id / 16U] = edge ? others | bit : others;
}
