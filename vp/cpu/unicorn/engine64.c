/* Opens and runs an A64 engine, and fills its seams. */
#include "engine64.h"

#include "calls.h"

enum { FPCR_BITS = 0x07C00000 };

struct Engine64 {
    struct uc_seams seams; /* first, so that the seams lead back to their engine */
    struct uc_struct* uc;
    CPUARMState* env;
    struct Engine64Owner owner;
    unsigned flushes_seen;
    struct Jump jumps[JUMPS];
    struct Engine64Step step; /* of the instruction that is being translated */
    struct Calls calls;
};

static struct Engine64* engine_of(struct uc_struct* uc) { return (struct Engine64*)uc->seams; }

static struct Jump* jump_at(struct Engine64* engine, uint64_t pc) {
    return &engine->jumps[pc / 4 % JUMPS];
}

/* Any 64-bit value can be jumped to, but this one is looked up elsewhere. */
static void forget_jump(struct Engine64* engine, uint64_t pc) { jump_at(engine, pc)->key = ~pc; }

static void forget_jumps(struct Engine64* engine) {
    for (uint64_t i = 0; i < JUMPS; ++i) {
        forget_jump(engine, 4 * i);
    }
}

static uint64_t code_address(struct uc_struct* uc, uint64_t address) {
    const struct Engine64Owner* owner = &engine_of(uc)->owner;
    return owner->code_address(owner->self, address);
}

static uint32_t read_code(struct uc_struct* uc, uint64_t address, int size) {
    (void)size;
    const struct Engine64Owner* owner = &engine_of(uc)->owner;
    return owner->read_code(owner->self, address);
}

static bool emit_instruction(struct uc_struct* uc, DisasContextBase* block, uint32_t word, int size,
                             int it_state) {
    (void)it_state;
    struct Engine64* engine = engine_of(uc);
    const struct Engine64Owner* owner = &engine->owner;
    if (engine->flushes_seen != uc->tcg_ctx->tb_ctx.tb_flush_count) {
        engine->flushes_seen = uc->tcg_ctx->tb_ctx.tb_flush_count;
        forget_jumps(engine);
        owner->forget_descriptors(owner->self);
    }
    const bool first = block->num_insns == 1;
    if (first) {
        engine->calls.detour_count = 0;
    }
    const struct Engine64Step* step = &engine->step;
    engine->step =
        owner->describe(owner->self, block->pc_next - size, word, first ? block->tb : NULL);
    if (step->ends_block) {
        block->max_insns = block->num_insns;
    }
    if (step->only_if_wary) {
        emit_call_if_wary(&engine->calls, step->before, step->argument);
    } else {
        emit_step(&engine->calls, step->before, step->argument, TCG_CALL_NO_WG);
    }
    if (step->instead) {
        emit_step(&engine->calls, step->instead, step->descriptor, 0);
    }
    return step->instead != NULL;
}

static void emit_sign_extension(TCGContext* tcg, TCGv_i64 value, MemOp memop) {
    if ((memop & MO_SIGN) && (memop & MO_SIZE) != MO_64) {
        tcg_gen_sextract_i64(tcg, value, value, 0, 8 << (memop & MO_SIZE));
    }
}

/* A64's translator moves every datum in a 64-bit temporary, and the engine is little-endian. */
static void emit_access(struct uc_struct* uc, void* value, void* address, int memop, bool store) {
    struct Engine64* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    const struct Engine64Step* step = &engine->step;
    const MemOp size = memop & MO_SIZE;
    void* function =
        store ? (void*)step->transfers->store[size] : (void*)step->transfers->load[size];
    TCGTemp* arguments[] = {NULL, NULL, tcgv_i64_temp(tcg, address), value};
    if (HOST_HAS_DETOURS && step->takes_shortcuts) {
        emit_detour(&engine->calls, store ? INDEX_op_qemu_st_i64 : INDEX_op_qemu_ld_i64, value,
                    arguments[2], size,
                    (struct uc_detour){function, NULL, step->descriptor, false});
    } else {
        emit_call(&engine->calls, function, step->descriptor, TCG_CALL_NO_WG, store ? NULL : value,
                  store ? 4 : 3, arguments);
    }
    if (!store) {
        emit_sign_extension(tcg, temp_tcgv_i64(tcg, value), memop);
    }
}

static void* find_block(void* owner, struct Engine64* engine) {
    (void)owner;
    if (engine->env->pc % 4 != 0) {
        engine64_leave(engine);
    }
    target_ulong pc = 0, base = 0;
    uint32_t flags = 0;
    const TranslationBlock* block =
        tb_lookup__cpu_state(engine->uc->cpu, &pc, &base, &flags, curr_cflags());
    if (block == NULL) {
        return engine->uc->tcg_ctx->code_gen_epilogue;
    }
    *jump_at(engine, pc) = (struct Jump){pc, block->tc.ptr};
    return block->tc.ptr;
}

static void emit_jump(struct uc_struct* uc) {
    struct Engine64* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    TCGLabel* unknown = gen_new_label(tcg);
    TCGv_i64 jump = tcg_temp_new_i64(tcg);
    TCGv_i64 key = tcg_temp_new_i64(tcg);
    TCGv_ptr code = tcg_temp_local_new_ptr(tcg);
    tcg_gen_andi_i64(tcg, jump, tcg->cpu_pc_arm64, (uint64_t)(JUMPS - 1) * 4);
    tcg_gen_shli_i64(tcg, jump, jump, ctz32(sizeof(struct Jump) / 4));
    tcg_gen_addi_i64(tcg, jump, jump, (intptr_t)engine->jumps);
    tcg_gen_ld_i64(tcg, key, (TCGv_ptr)jump, offsetof(struct Jump, key));
    tcg_gen_ld_ptr(tcg, code, (TCGv_ptr)jump, offsetof(struct Jump, code));
    tcg_gen_brcond_i64(tcg, TCG_COND_NE, key, tcg->cpu_pc_arm64, unknown);
    tcg_gen_op1i(tcg, INDEX_op_goto_ptr, tcgv_ptr_arg(tcg, code));
    gen_set_label(tcg, unknown);
    TCGTemp* arguments[2];
    emit_call(&engine->calls, (void*)find_block, engine, TCG_CALL_NO_WG, tcgv_ptr_temp(tcg, code),
              2, arguments);
    tcg_gen_op1i(tcg, INDEX_op_goto_ptr, tcgv_ptr_arg(tcg, code));
    tcg_temp_free_ptr(tcg, code);
    tcg_temp_free_i64(tcg, key);
    tcg_temp_free_i64(tcg, jump);
}

struct Engine64* engine64_open(const struct Engine64Owner* owner) {
    struct uc_struct* uc = NULL;
    uint64_t unused = 0;
    if (uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &uc) != UC_ERR_OK) {
        return NULL;
    }
    uc_ctl_set_tcg_buffer_size(uc, 128 << 20);
    uc_ctl_set_cpu_model(uc, UC_CPU_ARM64_A53);
    uc_ctl_set_page_size(uc, 4096);
    /* Unicorn builds its CPU on first use. */
    if (uc_reg_read(uc, UC_ARM64_REG_X0, &unused) != UC_ERR_OK) {
        uc_close(uc);
        return NULL;
    }
    struct Engine64* engine = g_new0(struct Engine64, 1);
    engine->uc = engine->calls.uc = uc;
    engine->env = uc->cpu->env_ptr;
    engine->owner = *owner;
    engine->calls.owner = owner->self;
    engine->seams = (struct uc_seams){
        .code_address = code_address,
        .read_code = read_code,
        .emit_instruction = emit_instruction,
        .emit_access = emit_access,
        .emit_jump = emit_jump,
        .detours = engine->calls.detours,
        .table_offset = IN_LANE(shortcuts),
        .hits_offset = IN_LANE(hits),
        .table_size = ENGINE_SHORTCUTS,
    };
    uc->seams = &engine->seams;
    forget_jumps(engine);
    uc->nested_level = 1; /* as inside uc_emu_start, which we bypass */
    uc->exits[0] = 1;     /* an end address that no instruction has */

    /* The engine stays in EL0, so all levels share its translations. */
    engine->env->pstate = PSTATE_MODE_EL0t;
    arm_rebuild_hflags(engine->env);
    return engine;
}

void engine64_close(struct Engine64* engine) {
    engine->uc->nested_level = 0;
    uc_close(engine->uc);
    g_free(engine);
}

enum Engine64Exit engine64_run(struct Engine64* engine) {
    if (engine->env->pc % 4 != 0) {
        return ENGINE64_MISALIGNED_PC;
    }
    return cpu_exec(engine->uc, engine->uc->cpu) == EXCP_INTERRUPT ? ENGINE64_LEFT
                                                                   : ENGINE64_UNDEFINED;
}

void engine64_leave(struct Engine64* engine) {
    engine->uc->cpu->exception_index = EXCP_INTERRUPT;
    cpu_loop_exit(engine->uc->cpu);
}

void engine64_reject_translation(struct Engine64* engine, void* translation) {
    TranslationBlock* block = translation;
    withdraw_block(engine->uc, block);
    forget_jump(engine, block->pc);
}

struct Engine64Registers engine64_registers(struct Engine64* engine) {
    return (struct Engine64Registers){engine->env->xregs, &engine->env->pc};
}

struct EngineLane* engine64_lane(struct Engine64* engine) {
    return (struct EngineLane*)((char*)engine->env + LANE_OFFSET);
}

uint64_t* engine64_vector(struct Engine64* engine, unsigned index) {
    return aa64_vfp_qreg(engine->env, index);
}

uint32_t engine64_nzcv(struct Engine64* engine) { return pstate_read(engine->env) & PSTATE_NZCV; }

void engine64_set_nzcv(struct Engine64* engine, uint32_t value) {
    pstate_write(engine->env, (value & PSTATE_NZCV) | PSTATE_MODE_EL0t);
}

uint32_t engine64_fpcr(struct Engine64* engine) { return vfp_get_fpcr(engine->env); }

void engine64_set_fpcr(struct Engine64* engine, uint32_t value) {
    vfp_set_fpcr(engine->env, value & FPCR_BITS);
}

uint32_t engine64_fpsr(struct Engine64* engine) { return vfp_get_fpsr(engine->env); }

void engine64_set_fpsr(struct Engine64* engine, uint32_t value) {
    vfp_set_fpsr(engine->env, value);
}
