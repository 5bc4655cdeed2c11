/* The only file that sees Unicorn's private headers. It fills the seams that patches/ opens. */
#include "engine.h"

#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/tb-hash.h"
#include "exec/translator.h"
#include "tcg/tcg-op.h"
#include "uc_priv.h"

enum { APSR_BITS = XPSR_NZCV | XPSR_Q | XPSR_GE, FPEXC_EN = 1 << 30, A9_MVFR0 = 0x10110222 };

/* The code generator's private record of a function that generated code may call. */
struct Callee {
    void* function;
    const char* name;
    unsigned flags;
    unsigned size_mask;
};

struct Engine {
    struct uc_seams seams; /* first, so that the seams lead back to their engine */
    struct uc_struct* uc;
    CPUARMState* env;
    struct EngineOwner owner;
    struct EngineStep step; /* of the instruction that is being translated */
    unsigned flushes_seen;
};

static struct Engine* engine_of(struct uc_struct* uc) { return (struct Engine*)uc->seams; }

/* The first two arguments are filled in here: the owner and `argument`. */
static void emit_call(struct Engine* engine, void* function, const void* argument, unsigned flags,
                      TCGTemp* result, int count, TCGTemp** arguments) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    if (!g_hash_table_lookup(tcg->helper_table, function)) {
        struct Callee* callee = g_new(struct Callee, 1);
        *callee = (struct Callee){function, g_strdup("owner"), flags,
                                  dh_sizemask(ptr, 1) | dh_sizemask(ptr, 2)};
        g_hash_table_insert(tcg->helper_table, function, callee);
        g_hash_table_insert(tcg->custom_helper_infos, function, callee); /* which frees it */
    }
    TCGv_ptr self = tcg_const_ptr(tcg, engine->owner.self);
    TCGv_ptr descriptor = tcg_const_ptr(tcg, argument);
    arguments[0] = tcgv_ptr_temp(tcg, self);
    arguments[1] = tcgv_ptr_temp(tcg, descriptor);
    tcg_gen_callN(tcg, function, result, count, arguments);
    tcg_temp_free_ptr(tcg, self);
    tcg_temp_free_ptr(tcg, descriptor);
}

static uint64_t code_address(struct uc_struct* uc, uint64_t address) {
    const struct EngineOwner* owner = &engine_of(uc)->owner;
    return owner->code_address(owner->self, address);
}

static uint32_t read_code(struct uc_struct* uc, uint64_t address, int size) {
    const struct EngineOwner* owner = &engine_of(uc)->owner;
    if (size == 2) {
        return owner->read_code(owner->self, address);
    }
    if (arm_feature(engine_of(uc)->env, ARM_FEATURE_M)) {
        return 0; /* Arm state faults here, whatever the word holds */
    }
    const uint32_t low = owner->read_code(owner->self, address);
    return low | (uint32_t)owner->read_code(owner->self, address + 2) << 16;
}

static void emit_step(struct Engine* engine, EngineCall call, const void* argument,
                      unsigned flags) {
    TCGTemp* arguments[2];
    emit_call(engine, (void*)call, argument, flags, NULL, 2, arguments);
}

static void emit_step_if(struct Engine* engine, EngineCall call, const uint32_t* condition) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGLabel* skip = gen_new_label(tcg);
    TCGv_ptr address = tcg_const_ptr(tcg, condition);
    TCGv_i32 value = tcg_temp_new_i32(tcg);
    tcg_gen_ld_i32(tcg, value, address, 0);
    tcg_gen_brcondi_i32(tcg, TCG_COND_EQ, value, 0, skip);
    tcg_temp_free_i32(tcg, value);
    tcg_temp_free_ptr(tcg, address);
    emit_step(engine, call, engine->step.argument, TCG_CALL_NO_WG);
    gen_set_label(tcg, skip);
}

static bool emit_instruction(struct uc_struct* uc, DisasContextBase* block, uint32_t encoding,
                             int size, int it_state) {
    struct Engine* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    if (engine->flushes_seen != tcg->tb_ctx.tb_flush_count) {
        engine->flushes_seen = tcg->tb_ctx.tb_flush_count;
        engine->owner.forget_descriptors(engine->owner.self);
    }
    const struct EngineInstruction instruction = {
        .pc = block->pc_next - size,
        .encoding = encoding,
        .size = size,
        .it_state = it_state,
        .thumb = FIELD_EX32(block->tb->flags, TBFLAG_AM32, THUMB),
        .first = block->num_insns == 1,
        .shortened = (block->tb->cflags & CF_COUNT_MASK) != 0,
        .translation = block->tb,
    };
    const struct EngineStep* step = &engine->step;
    engine->step = engine->owner.describe(engine->owner.self, &instruction);
    if (step->ends_block) {
        block->max_insns = block->num_insns;
    }
    if (step->only_if) {
        emit_step_if(engine, step->before, step->only_if);
    } else if (step->before) {
        emit_step(engine, step->before, step->argument, TCG_CALL_NO_WG);
    }
    if (step->instead) {
        emit_step(engine, step->instead, step->descriptor, 0);
    }
    return step->instead != NULL;
}

static void emit_byte_order(TCGContext* tcg, TCGv_i32 to, TCGv_i32 from, MemOp memop) {
    if (!(memop & MO_BSWAP) || (memop & MO_SIZE) == MO_8) {
        tcg_gen_mov_i32(tcg, to, from);
    } else if ((memop & MO_SIZE) == MO_16) {
        tcg_gen_ext16u_i32(tcg, to, from);
        tcg_gen_bswap16_i32(tcg, to, to);
    } else {
        tcg_gen_bswap32_i32(tcg, to, from);
    }
}

static void emit_transfer(struct Engine* engine, TCGv_i32 value, TCGv_i32 address, MemOp memop,
                          bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    const struct EngineTransfers* transfers = engine->step.transfers;
    TCGv_i32 data = tcg_temp_new_i32(tcg);
    TCGTemp* arguments[] = {NULL, NULL, tcgv_i32_temp(tcg, address), tcgv_i32_temp(tcg, data)};
    if (store) {
        emit_byte_order(tcg, data, value, memop);
        emit_call(engine, (void*)transfers->store[memop & MO_SIZE], engine->step.descriptor,
                  TCG_CALL_NO_WG, NULL, 4, arguments);
    } else {
        emit_call(engine, (void*)transfers->load[memop & MO_SIZE], engine->step.descriptor,
                  TCG_CALL_NO_WG, tcgv_i32_temp(tcg, data), 3, arguments);
        emit_byte_order(tcg, value, data, memop);
        if ((memop & MO_SSIZE) == MO_SB) {
            tcg_gen_ext8s_i32(tcg, value, value);
        } else if ((memop & MO_SSIZE) == MO_SW) {
            tcg_gen_ext16s_i32(tcg, value, value);
        }
    }
    tcg_temp_free_i32(tcg, data);
}

static void emit_doubleword(struct Engine* engine, TCGv_i64 value, TCGv_i32 address, MemOp order,
                            bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_i32 low = tcg_temp_new_i32(tcg);
    TCGv_i32 high = tcg_temp_new_i32(tcg);
    TCGv_i32 next = tcg_temp_new_i32(tcg);
    tcg_gen_addi_i32(tcg, next, address, 4);
    if (store) {
        tcg_gen_extr_i64_i32(tcg, low, high, value);
    }
    emit_transfer(engine, order ? high : low, address, MO_32 | order, store);
    emit_transfer(engine, order ? low : high, next, MO_32 | order, store);
    if (!store) {
        tcg_gen_concat_i32_i64(tcg, value, low, high);
    }
    tcg_temp_free_i32(tcg, low);
    tcg_temp_free_i32(tcg, high);
    tcg_temp_free_i32(tcg, next);
}

static void emit_access(struct uc_struct* uc, void* value, void* address, int memop, bool store) {
    if ((memop & MO_SIZE) == MO_64) {
        emit_doubleword(engine_of(uc), temp_tcgv_i64(uc->tcg_ctx, value), address, memop & MO_BSWAP,
                        store);
    } else {
        emit_transfer(engine_of(uc), temp_tcgv_i32(uc->tcg_ctx, value), address, memop, store);
    }
}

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
    engine->seams = (struct uc_seams){code_address, read_code, emit_instruction, emit_access};
    engine->uc = uc;
    engine->env = uc->cpu->env_ptr;
    engine->owner = *owner;
    uc->seams = &engine->seams;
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
    struct uc_struct* uc = engine->uc;
    TranslationBlock* block = translation;
    /* If its address now leads elsewhere, it may still be good for another address space. */
    if (((code_address(uc, block->pc) ^ block->page_addr[0]) & TARGET_PAGE_MASK) == 0) {
        tb_phys_invalidate(uc->tcg_ctx, block, -1);
    }
    uc->cpu->tb_jmp_cache[tb_jmp_cache_hash_func(uc, block->pc)] = NULL;
}

void engine_shorten_next_block(struct Engine* engine, unsigned instructions) {
    engine->uc->cpu->cflags_next_tb = curr_cflags() | instructions;
}

void engine_set_big_endian(struct Engine* engine, bool big) {
    CPUARMState* env = engine->env;
    env->uncached_cpsr = (env->uncached_cpsr & ~CPSR_E) | (big ? CPSR_E : 0);
    arm_rebuild_hflags(env);
}

struct EngineRegisters engine_registers(struct Engine* engine) {
    CPUARMState* env = engine->env;
    return (struct EngineRegisters){env->regs, &env->thumb, &env->condexec_bits,
                                    &env->v7m.msplim[M_REG_NS]};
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

void engine_set_fpscr(struct Engine* engine, uint32_t value) { vfp_set_fpscr(engine->env, value); }
