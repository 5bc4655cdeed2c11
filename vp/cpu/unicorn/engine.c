/* Opens and runs an engine, and shows its registers. */
#include "private.h"

enum { APSR_BITS = XPSR_NZCV | XPSR_Q | XPSR_GE, FPEXC_EN = 1 << 30, A9_MVFR0 = 0x10110222 };

struct Engine* engine_open(enum EngineModel model, const struct EngineOwner* owner) {
    const bool m_profile = model == ENGINE_CORTEX_M33;
    struct uc_struct* uc = NULL;
    uint32_t unused = 0;
    if (uc_open(UC_ARCH_ARM, m_profile ? UC_MODE_THUMB | UC_MODE_MCLASS : UC_MODE_ARM, &uc) !=
        UC_ERR_OK) {
        return NULL;
    }
    uc_ctl_set_tcg_buffer_size(uc, m_profile ? 16 << 20 : 64 << 20);
    if (!m_profile) {
        uc_ctl_set_cpu_model(uc, UC_CPU_ARM_CORTEX_A9);
        uc_ctl_set_page_size(uc, 4096);
    }
    /* Unicorn builds its CPU on first use. */
    if (uc_reg_read(uc, UC_ARM_REG_R0, &unused) != UC_ERR_OK) {
        uc_close(uc);
        return NULL;
    }
    struct Engine* engine = g_new0(struct Engine, 1);
    engine->uc = uc;
    engine->env = uc->cpu->env_ptr;
    engine->owner = *owner;
    fill_seams(engine);
    forget_jumps(engine);
    uc->nested_level = 1; /* as inside uc_emu_start, which we bypass */
    uc->exits[0] = 1;     /* an end address that no instruction has */

    /* The engine stays in one mode for ever, so all worlds share its translations. */
    CPUARMState* env = engine->env;
    if (m_profile) {
        env->v7m.secure = false;
        env->v7m.fpccr[M_REG_NS] = env->v7m.fpccr[M_REG_S] = 0;
    } else {
        env->uncached_cpsr = ARM_CPU_MODE_USR; /* so what the owner does not know is undefined */
        env->vfp.xregs[ARM_VFP_FPEXC] = FPEXC_EN;
        env_archcpu(env)->isar.mvfr0 = A9_MVFR0; /* no short vectors */
    }
    arm_rebuild_hflags(env);
    return engine;
}

void engine_close(struct Engine* engine) {
    engine->uc->nested_level = 0;
    uc_close(engine->uc);
    g_free(engine);
}

enum EngineExit engine_run(struct Engine* engine) {
    switch (cpu_exec(engine->uc, engine->uc->cpu)) {
    case EXCP_INTERRUPT:
        return ENGINE_LEFT;
    case EXCP_EXCEPTION_EXIT:
        return ENGINE_MAGIC_RETURN;
    case EXCP_INVSTATE:
        return ENGINE_INVALID_STATE;
    case EXCP_STKOF:
        return ENGINE_STACK_OVERFLOW;
    default:
        return ENGINE_UNDEFINED;
    }
}

void engine_leave(struct Engine* engine) {
    engine->uc->cpu->exception_index = EXCP_INTERRUPT;
    cpu_loop_exit(engine->uc->cpu);
}

void engine_discard_translations(struct Engine* engine) { tb_flush(engine->uc->cpu); }

void engine_reject_translation(struct Engine* engine, void* translation) {
    TranslationBlock* block = translation;
    withdraw_block(engine->uc, block);
    jump_at(engine, block->pc)->key = NO_JUMP;
}

void engine_shorten_next_block(struct Engine* engine, unsigned instructions) {
    engine->uc->cpu->cflags_next_tb = curr_cflags() | instructions;
}

enum { CONTROL_NPRIV = 1 };

/* Blocks are told apart by privilege, which means nothing here: all that tests it is the owner's.
 */
void engine_choose_translation(struct Engine* engine, bool second) {
    CPUARMState* env = engine->env;
    if (second != engine->second) {
        engine->second = second;
        env->v7m.control[M_REG_NS] ^= CONTROL_NPRIV;
        arm_rebuild_hflags(env);
    }
}

void engine_set_big_endian(struct Engine* engine, bool big) {
    CPUARMState* env = engine->env;
    if (big != ((env->uncached_cpsr & CPSR_E) != 0)) {
        env->uncached_cpsr ^= CPSR_E;
        arm_rebuild_hflags(env);
        forget_jumps(engine);
    }
}

struct EngineRegisters engine_registers(struct Engine* engine) {
    CPUARMState* env = engine->env;
    return (struct EngineRegisters){env->regs, &env->thumb, &env->condexec_bits,
                                    &env->v7m.msplim[M_REG_NS]};
}

struct EngineLane* engine_lane(struct Engine* engine) {
    return (struct EngineLane*)((char*)engine->env + LANE_OFFSET);
}

uint32_t engine_apsr(struct Engine* engine) { return xpsr_read(engine->env) & APSR_BITS; }

void engine_set_apsr(struct Engine* engine, uint32_t value, uint32_t mask) {
    xpsr_write(engine->env, value, mask & APSR_BITS);
}

uint32_t engine_single(struct Engine* engine, unsigned index) {
    return extract64(*aa32_vfp_dreg(engine->env, index / 2), (int)(index % 2) * 32, 32);
}

void engine_set_single(struct Engine* engine, unsigned index, uint32_t value) {
    uint64_t* pair = aa32_vfp_dreg(engine->env, index / 2);
    *pair = deposit64(*pair, (int)(index % 2) * 32, 32, value);
}

uint32_t engine_fpscr(struct Engine* engine) { return vfp_get_fpscr(engine->env); }

void engine_set_fpscr(struct Engine* engine, uint32_t value) {
    CPUARMState* env = engine->env;
    const int length = env->vfp.vec_len, stride = env->vfp.vec_stride;
    vfp_set_fpscr(env, value);
    if (env->vfp.vec_len != length || env->vfp.vec_stride != stride) {
        forget_jumps(engine); /* which lead to blocks that were translated for the old values */
    }
}
