/* Everything that the Non-secure world has for itself, moved when one guest follows another. */
#include "tzm.h"

#define PRIGROUP 0x700U
#define PENDING (ICSR_PENDSTSET | ICSR_PENDSVSET)

void save_guest(struct guest* guest) {
    struct guest_state* state = &guest->state;
    state->systick_csr = SYSTICK_NS->csr;
    SYSTICK_NS->csr = 0;
    state->systick_rvr = SYSTICK_NS->rvr;
    state->systick_cvr = SYSTICK_NS->cvr;

    GET_SPECIAL(msp_ns, state->msp);
    GET_SPECIAL(psp_ns, state->psp);
    GET_SPECIAL(msplim_ns, state->msplim);
    GET_SPECIAL(psplim_ns, state->psplim);
    GET_SPECIAL(control_ns, state->control);
    GET_SPECIAL(basepri_ns, state->basepri);
    GET_SPECIAL(faultmask_ns, state->faultmask);

    state->vtor = SCB_NS->vtor;
    state->prigroup = SCB_NS->aircr & PRIGROUP;
    state->scr = SCB_NS->scr;
    state->ccr = SCB_NS->ccr;
    for (unsigned n = 0; n < 3; n++) {
        state->shpr[n] = SCB_NS->shpr[n];
    }
    state->shcsr = SCB_NS->shcsr;
    state->pending = SCB_NS->icsr & PENDING;
    state->mmfar = SCB_NS->mmfar;

    state->mpu_ctrl = MPU_NS->ctrl;
    state->mpu_rnr = MPU_NS->rnr;
    state->mpu_mair[0] = MPU_NS->mair[0];
    state->mpu_mair[1] = MPU_NS->mair[1];
    for (unsigned n = 0; n != MPU_REGIONS; n++) {
        MPU_NS->rnr = n;
        state->mpu_regions[n][0] = MPU_NS->rbar;
        state->mpu_regions[n][1] = MPU_NS->rlar;
    }
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        state->enabled_irqs[word] = NVIC->iser[word] & guest->partition->irqs[word];
    }
}

/* The count cannot be written, but it can be made to reload from the value that it had. */
static void restore_systick(const struct guest_state* state) {
    SYSTICK_NS->csr = 0;
    SYSTICK_NS->rvr = state->systick_cvr ? state->systick_cvr : state->systick_rvr;
    SYSTICK_NS->cvr = 0;
    SYSTICK_NS->csr = state->systick_csr | SYSTICK_ENABLE | SYSTICK_CORE_CLOCK;
    SYSTICK_NS->rvr = state->systick_rvr;
    SYSTICK_NS->csr = state->systick_csr;
}

void restore_guest(const struct guest_state* state) {
    SET_SPECIAL(msplim_ns, 0);
    SET_SPECIAL(psplim_ns, 0);
    SET_SPECIAL(msp_ns, state->msp);
    SET_SPECIAL(psp_ns, state->psp);
    SET_SPECIAL(msplim_ns, state->msplim);
    SET_SPECIAL(psplim_ns, state->psplim);
    SET_SPECIAL(control_ns, state->control);
    SET_SPECIAL(basepri_ns, state->basepri);
    SET_SPECIAL(faultmask_ns, state->faultmask);

    SYSTICK_NS->csr = 0;
    SCB_NS->vtor = state->vtor;
    SCB_NS->aircr = AIRCR_KEY | state->prigroup;
    SCB_NS->scr = state->scr;
    SCB_NS->ccr = state->ccr;
    for (unsigned n = 0; n < 3; n++) {
        SCB_NS->shpr[n] = state->shpr[n];
    }
    SCB_NS->shcsr = state->shcsr;
    SCB_NS->icsr = state->pending | (PENDING & ~state->pending) >> 1; /* the bits that clear */
    SCB_NS->cfsr = ~0U; /* it cannot be restored, only kept from the next guest */
    SCB_NS->mmfar = state->mmfar;

    MPU_NS->mair[0] = state->mpu_mair[0];
    MPU_NS->mair[1] = state->mpu_mair[1];
    for (unsigned n = 0; n != MPU_REGIONS; n++) {
        MPU_NS->rnr = n;
        MPU_NS->rbar = state->mpu_regions[n][0];
        MPU_NS->rlar = state->mpu_regions[n][1];
    }
    MPU_NS->rnr = state->mpu_rnr;
    MPU_NS->ctrl = state->mpu_ctrl;
    for (unsigned word = 0; word < IRQ_WORDS; word++) {
        NVIC->iser[word] = state->enabled_irqs[word];
    }
    restore_systick(state);
}
