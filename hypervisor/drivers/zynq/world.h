/* The processor state of Non-secure software, beyond its User-mode registers. Call these in
 * Monitor mode, with SCR.NS clear. */
#pragma once

#include "a9.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The two worlds share one set of these. */
struct mode_registers {
    struct {
        uint32_t spsr, sp, lr;
    } supervisor, abort, undefined, irq, fiq;
    uint32_t fiq_r8_to_r12[5];
};

#define CP15_FIELD(name, ...) uint32_t name;
struct cp15_registers {
    NON_SECURE_CP15(CP15_FIELD)
    uint32_t teecr, teehbr; /* ThumbEE's, which are in CP14 */
};

struct vfp_registers {
    uint64_t d[32];
    uint32_t fpscr, fpexc;
};

void save_mode_registers(struct mode_registers* to);
void restore_mode_registers(const struct mode_registers* from);

/* These two leave CPACR open, and the worlds share it. */
void save_vfp_registers(struct vfp_registers* to);
void restore_vfp_registers(const struct vfp_registers* from);

/* Takes and ignores an imprecise abort that is pending. Returns whether one was. */
bool take_pending_abort(void);

/* While SCR.NS is set, Monitor mode reaches the Non-secure copies of CP15. */
static inline void select_non_secure_cp15(bool non_secure) {
    const uint32_t others = read_scr() & ~(uint32_t)SCR_NON_SECURE;
    write_scr(non_secure ? others | (uint32_t)SCR_NON_SECURE : others);
    isb();
}

/* The TLB, the instruction cache and the predictor tell the worlds apart, but not two guests. */
static inline void forget_non_secure_code_and_translations(void) {
    select_non_secure_cp15(true);
    write_tlbiall(0);
    write_iciallu(0);
    write_bpiall(0);
    dsb();
    select_non_secure_cp15(false);
}

#define CP15_SAVE(name, ...) to->name = read_##name();
static inline void save_cp15_registers(struct cp15_registers* to) {
    select_non_secure_cp15(true);
    NON_SECURE_CP15(CP15_SAVE)
    to->teecr = read_teecr();
    to->teehbr = read_teehbr();
    select_non_secure_cp15(false);
}

#define CP15_RESTORE(name, ...) write_##name(from->name);
static inline void restore_cp15_registers(const struct cp15_registers* from) {
    select_non_secure_cp15(true);
    NON_SECURE_CP15(CP15_RESTORE)
    write_teecr(from->teecr);
    write_teehbr(from->teehbr);
    select_non_secure_cp15(false);
}

#ifdef __cplusplus
}
#endif
