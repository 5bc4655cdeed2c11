/* The only file that sees Unicorn's private headers. It fills the seams that patches/ opens. */
#include "engine.h"

#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "tcg/tcg-op.h"
#include "uc_priv.h"

enum { CODE_BUFFER_BYTES = 16 << 20, APSR_BITS = XPSR_NZCV | XPSR_Q | XPSR_GE };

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
    unsigned flushes_seen;
};

static struct Engine* engine_of(struct uc_struct* uc) { return (struct Engine*)uc->seams; }

static void emit_call(struct Engine* engine, void* function, unsigned flags, unsigned size_mask,
                      TCGTemp* result, int count, TCGTemp** arguments) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    if (!g_hash_table_lookup(tcg->helper_table, function)) {
        struct Callee* callee = g_new(struct Callee, 1);
        *callee = (struct Callee){function, g_strdup("owner"), flags, size_mask};
        g_hash_table_insert(tcg->helper_table, function, callee);
        g_hash_table_insert(tcg->custom_helper_infos, function, callee); /* which frees it */
    }
    TCGv_ptr self = tcg_const_ptr(tcg, engine->owner.self);
    arguments[0] = tcgv_ptr_temp(tcg, self);
    tcg_gen_callN(tcg, function, result, count, arguments);
    tcg_temp_free_ptr(tcg, self);
}

static uint64_t code_address(struct uc_struct* uc, uint64_t address) {
    (void)uc;
    return address;
}

static uint32_t read_code(struct uc_struct* uc, uint64_t address, int size) {
    /* Whole words are read in Arm state only, which faults here whatever they hold. */
    const struct EngineOwner* owner = &engine_of(uc)->owner;
    return size == 2 ? owner->read_code(owner->self, address) : 0;
}

static bool emit_instruction(struct uc_struct* uc, uint64_t pc, uint32_t encoding, int size,
                             int it_state) {
    struct Engine* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    if (engine->flushes_seen != tcg->tb_ctx.tb_flush_count) {
        engine->flushes_seen = tcg->tb_ctx.tb_flush_count;
        engine->owner.forget_descriptors(engine->owner.self);
    }
    struct EngineStep step =
        engine->owner.describe(engine->owner.self, pc, encoding, size, it_state);
    TCGv_ptr descriptor = tcg_const_ptr(tcg, step.descriptor);
    TCGTemp* arguments[] = {NULL, tcgv_ptr_temp(tcg, descriptor)};
    emit_call(engine, (void*)step.call, step.replaces ? 0 : TCG_CALL_NO_WG,
              dh_sizemask(ptr, 1) | dh_sizemask(ptr, 2), NULL, 2, arguments);
    tcg_temp_free_ptr(tcg, descriptor);
    return step.replaces;
}

static void emit_transfer(struct Engine* engine, TCGv_i32 value, TCGv_i32 address, MemOp memop,
                          bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_i32 size = tcg_const_i32(tcg, 1 << (memop & MO_SIZE));
    if (store) {
        TCGTemp* arguments[] = {NULL, tcgv_i32_temp(tcg, address), tcgv_i32_temp(tcg, value),
                                tcgv_i32_temp(tcg, size)};
        emit_call(engine, (void*)engine->owner.store, TCG_CALL_NO_WG, dh_sizemask(ptr, 1), NULL, 4,
                  arguments);
    } else {
        TCGTemp* arguments[] = {NULL, tcgv_i32_temp(tcg, address), tcgv_i32_temp(tcg, size)};
        emit_call(engine, (void*)engine->owner.load, TCG_CALL_NO_WG, dh_sizemask(ptr, 1),
                  tcgv_i32_temp(tcg, value), 3, arguments);
        if ((memop & MO_SSIZE) == MO_SB) {
            tcg_gen_ext8s_i32(tcg, value, value);
        } else if ((memop & MO_SSIZE) == MO_SW) {
            tcg_gen_ext16s_i32(tcg, value, value);
        }
    }
    tcg_temp_free_i32(tcg, size);
}

/* The bus is 32 bits wide, so a doubleword is two transfers. */
static void emit_doubleword(struct Engine* engine, TCGv_i64 value, TCGv_i32 address, bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_i32 low = tcg_temp_new_i32(tcg);
    TCGv_i32 high = tcg_temp_new_i32(tcg);
    TCGv_i32 next = tcg_temp_new_i32(tcg);
    tcg_gen_addi_i32(tcg, next, address, 4);
    if (store) {
        tcg_gen_extr_i64_i32(tcg, low, high, value);
    }
    emit_transfer(engine, low, address, MO_UL, store);
    emit_transfer(engine, high, next, MO_UL, store);
    if (!store) {
        tcg_gen_concat_i32_i64(tcg, value, low, high);
    }
    tcg_temp_free_i32(tcg, low);
    tcg_temp_free_i32(tcg, high);
    tcg_temp_free_i32(tcg, next);
}

static void emit_access(struct uc_struct* uc, void* value, void* address, int memop, bool store) {
    if ((memop & MO_SIZE) == MO_64) {
        emit_doubleword(engine_of(uc), temp_tcgv_i64(uc->tcg_ctx, value), address, store);
    } else {
        emit_transfer(engine_of(uc), temp_tcgv_i32(uc->tcg_ctx, value), address, memop, store);
    }
}

struct Engine* engine_open_m33(const struct EngineOwner* owner) {
    struct uc_struct* uc = NULL;
    uint32_t unused = 0;
    if (uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &uc) != UC_ERR_OK) {
        return NULL;
    }
    uc_ctl_set_tcg_buffer_size(uc, CODE_BUFFER_BYTES);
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
    env->v7m.secure = false;
    env->v7m.fpccr[M_REG_NS] = env->v7m.fpccr[M_REG_S] = 0;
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
