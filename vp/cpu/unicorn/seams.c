/* Fills the seams that patches/ opens: what is emitted for each instruction, access and jump. */
#include "private.h"

static struct Engine* engine_of(struct uc_struct* uc) { return (struct Engine*)uc->seams; }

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

static void emit_gate(struct Engine* engine) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_ptr gate = tcg_const_ptr(tcg, engine->step.gate);
    TCGv_i64 closed = tcg_temp_new_i64(tcg);
    TCGv_i64 ours = tcg_temp_new_i64(tcg);
    TCGv_i64 theirs = tcg_temp_new_i64(tcg);
    tcg_gen_ld_i64(tcg, closed, tcg->cpu_env, IN_LANE(budget));
    tcg_gen_ld_i64(tcg, theirs, gate, offsetof(struct EngineGate, cost));
    tcg_gen_sub_i64(tcg, closed, closed, theirs);
    tcg_gen_st_i64(tcg, closed, tcg->cpu_env, IN_LANE(budget));
    tcg_gen_shri_i64(tcg, closed, closed, 63);
    tcg_gen_ld_i64(tcg, ours, tcg->cpu_env, IN_LANE(stamp));
    tcg_gen_ld_i64(tcg, theirs, gate, offsetof(struct EngineGate, stamp));
    tcg_gen_xor_i64(tcg, ours, ours, theirs);
    tcg_gen_or_i64(tcg, closed, closed, ours);
    emit_call_if(&engine->calls, closed, engine->step.before, engine->step.argument);
    tcg_gen_movi_i64(tcg, ours, (uintptr_t)engine->step.gate);
    if (engine->step.leaves_trail) {
        tcg_gen_ld_i64(tcg, theirs, tcg->cpu_env, IN_LANE(trail));
        tcg_gen_st_i64(tcg, ours, (TCGv_ptr)theirs, 0);
        tcg_gen_addi_i64(tcg, theirs, theirs, sizeof(void*));
        tcg_gen_st_i64(tcg, theirs, tcg->cpu_env, IN_LANE(trail));
    } else {
        tcg_gen_st_i64(tcg, ours, tcg->cpu_env, IN_LANE(passed));
    }
    tcg_temp_free_i64(tcg, theirs);
    tcg_temp_free_i64(tcg, ours);
    tcg_temp_free_i64(tcg, closed);
    tcg_temp_free_ptr(tcg, gate);
}

static bool emit_instruction(struct uc_struct* uc, DisasContextBase* block, uint32_t encoding,
                             int size, int it_state) {
    struct Engine* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    if (engine->flushes_seen != tcg->tb_ctx.tb_flush_count) {
        engine->flushes_seen = tcg->tb_ctx.tb_flush_count;
        forget_jumps(engine);
        engine->owner.forget_descriptors(engine->owner.self);
    }
    if (block->num_insns == 1) {
        engine->calls.detour_count = 0;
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
    if (step->gate) {
        emit_gate(engine);
    } else if (step->only_if_wary) {
        emit_call_if_wary(&engine->calls, step->before, step->argument);
    } else if (step->before) {
        emit_step(&engine->calls, step->before, step->argument, TCG_CALL_NO_WG);
    }
    if (step->instead) {
        emit_step(&engine->calls, step->instead, step->descriptor, 0);
    }
    return step->instead != NULL ||
           (!instruction.thumb && !arm_feature(engine->env, ARM_FEATURE_M) &&
            emit_as_select(tcg, encoding));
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

static void emit_move(struct Engine* engine, TCGv_i32 datum, TCGv_i32 address, MemOp size,
                      bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    const struct EngineStep* step = &engine->step;
    void* function =
        store ? (void*)step->transfers->store[size] : (void*)step->transfers->load[size];
    TCGTemp* arguments[] = {NULL, NULL, tcgv_i32_temp(tcg, address), tcgv_i32_temp(tcg, datum)};
    if (HOST_HAS_DETOURS && step->takes_shortcuts) {
        emit_detour(&engine->calls, store ? INDEX_op_qemu_st_i32 : INDEX_op_qemu_ld_i32,
                    arguments[3], arguments[2], size,
                    (struct uc_detour){function, NULL, step->descriptor, false});
    } else {
        emit_call(&engine->calls, function, step->descriptor, TCG_CALL_NO_WG,
                  store ? NULL : arguments[3], store ? 4 : 3, arguments);
    }
}

static void emit_transfer(struct Engine* engine, TCGv_i32 value, TCGv_i32 address, MemOp memop,
                          bool store) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_i32 data = tcg_temp_new_i32(tcg);
    if (store) {
        emit_byte_order(tcg, data, value, memop);
        emit_move(engine, data, address, memop & MO_SIZE, true);
    } else {
        emit_move(engine, data, address, memop & MO_SIZE, false);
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

static void* find_block(void* owner, struct Engine* engine) {
    (void)owner;
    const CPUARMState* env = engine->env;
    target_ulong pc = 0, base = 0;
    uint32_t flags = 0;
    const TranslationBlock* block =
        tb_lookup__cpu_state(engine->uc->cpu, &pc, &base, &flags, curr_cflags());
    if (block == NULL) {
        return engine->uc->tcg_ctx->code_gen_epilogue;
    }
    *jump_at(engine, pc) =
        (struct Jump){(uint64_t)env->condexec_bits << 32 | pc | env->thumb, block->tc.ptr};
    return block->tc.ptr;
}

static TCGv_ptr emit_jump_at(struct Engine* engine) {
    TCGContext* tcg = engine->uc->tcg_ctx;
    TCGv_i32 offset = tcg_temp_new_i32(tcg);
    TCGv_ptr jump = tcg_temp_new_ptr(tcg);
    tcg_gen_andi_i32(tcg, offset, tcg->cpu_R[15], (JUMPS - 1) * 4);
    tcg_gen_shli_i32(tcg, offset, offset, ctz32(sizeof(struct Jump) / 4));
    tcg_gen_extu_i32_i64(tcg, (TCGv_i64)jump, offset);
    tcg_gen_addi_ptr(tcg, jump, jump, (intptr_t)jump_at(engine, 0));
    tcg_temp_free_i32(tcg, offset);
    return jump;
}

static void emit_jump(struct uc_struct* uc) {
    struct Engine* engine = engine_of(uc);
    TCGContext* tcg = uc->tcg_ctx;
    TCGLabel* unknown = gen_new_label(tcg);
    TCGv_i32 target = tcg_temp_new_i32(tcg);
    TCGv_i32 it_state = tcg_temp_new_i32(tcg);
    TCGv_i64 key = tcg_temp_new_i64(tcg);
    TCGv_i64 known = tcg_temp_new_i64(tcg);
    TCGv_ptr code = tcg_temp_local_new_ptr(tcg);
    TCGv_ptr jump = emit_jump_at(engine);
    tcg_gen_ld_i32(tcg, target, tcg->cpu_env, offsetof(CPUARMState, thumb));
    tcg_gen_or_i32(tcg, target, target, tcg->cpu_R[15]);
    tcg_gen_ld_i32(tcg, it_state, tcg->cpu_env, offsetof(CPUARMState, condexec_bits));
    tcg_gen_concat_i32_i64(tcg, key, target, it_state);
    tcg_gen_ld_i64(tcg, known, jump, offsetof(struct Jump, key));
    tcg_gen_ld_ptr(tcg, code, jump, offsetof(struct Jump, code));
    tcg_gen_brcond_i64(tcg, TCG_COND_NE, key, known, unknown);
    tcg_gen_op1i(tcg, INDEX_op_goto_ptr, tcgv_ptr_arg(tcg, code));
    gen_set_label(tcg, unknown);
    TCGTemp* arguments[2];
    emit_call(&engine->calls, (void*)find_block, engine, TCG_CALL_NO_WG, tcgv_ptr_temp(tcg, code),
              2, arguments);
    tcg_gen_op1i(tcg, INDEX_op_goto_ptr, tcgv_ptr_arg(tcg, code));
    tcg_temp_free_ptr(tcg, jump);
    tcg_temp_free_ptr(tcg, code);
    tcg_temp_free_i64(tcg, known);
    tcg_temp_free_i64(tcg, key);
    tcg_temp_free_i32(tcg, it_state);
    tcg_temp_free_i32(tcg, target);
}

void fill_seams(struct Engine* engine) {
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
    engine->calls.uc = engine->uc;
    engine->calls.owner = engine->owner.self;
    engine->uc->seams = &engine->seams;
}
