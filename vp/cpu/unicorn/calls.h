/* How generated code calls its owner. Only this folder sees Unicorn's private headers, whose names
 * differ for each architecture; so this is compiled into both engines. */
#pragma once

#include "engine.h"

#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/tb-hash.h"
#include "exec/tb-lookup.h"
#include "exec/translator.h"
#include "tcg/tcg-op.h"
#include "uc_priv.h"

/* Generated code has the CPU's state at hand, and none of our cores has this coprocessor. */
#define LANE_OFFSET offsetof(CPUARMState, iwmmxt)
#define IN_LANE(member) (LANE_OFFSET + offsetof(struct EngineLane, member))

#ifdef __x86_64__
enum { HOST_HAS_DETOURS = true };
#else
enum { HOST_HAS_DETOURS = false };
#endif

/* Unicorn ends a block at 4000 operations, and one instruction adds fewer than as many again. */
enum { MAX_DETOURS = 8192, JUMPS = 16384 };

/* Where a jump to a computed address went before. */
struct Jump {
    uint64_t key;
    void* code;
};

struct Calls {
    struct uc_struct* uc;
    void* owner;
    unsigned detour_count; /* in the block that is being translated */
    struct uc_detour detours[MAX_DETOURS];
};

/* The code generator's private record of a function that generated code may call. */
struct Callee {
    void* function;
    const char* name;
    unsigned flags;
    unsigned size_mask;
};

/* The first two arguments are filled in here: the owner and `argument`. */
static inline void emit_call(struct Calls* calls, void* function, const void* argument,
                             unsigned flags, TCGTemp* result, int count, TCGTemp** arguments) {
    TCGContext* tcg = calls->uc->tcg_ctx;
    if (!g_hash_table_lookup(tcg->helper_table, function)) {
        struct Callee* callee = g_new(struct Callee, 1);
        *callee = (struct Callee){function, g_strdup("owner"), flags,
                                  dh_sizemask(ptr, 1) | dh_sizemask(ptr, 2)};
        g_hash_table_insert(tcg->helper_table, function, callee);
        g_hash_table_insert(tcg->custom_helper_infos, function, callee); /* which frees it */
    }
    TCGv_ptr self = tcg_const_ptr(tcg, calls->owner);
    TCGv_ptr descriptor = tcg_const_ptr(tcg, argument);
    arguments[0] = tcgv_ptr_temp(tcg, self);
    arguments[1] = tcgv_ptr_temp(tcg, descriptor);
    tcg_gen_callN(tcg, function, result, count, arguments);
    tcg_temp_free_ptr(tcg, self);
    tcg_temp_free_ptr(tcg, descriptor);
}

static inline void emit_step(struct Calls* calls, EngineCall call, const void* argument,
                             unsigned flags) {
    TCGTemp* arguments[2];
    emit_call(calls, (void*)call, argument, flags, NULL, 2, arguments);
}

/* A load or store of the code generator's, whose slow path is the owner's function. */
static inline void emit_detour(struct Calls* calls, TCGOpcode opcode, TCGTemp* datum,
                               TCGTemp* address, MemOp memop, struct uc_detour detour) {
    const unsigned number = calls->detour_count++;
    calls->detours[number] = detour;
    calls->detours[number].owner = calls->owner;
    tcg_gen_op3(calls->uc->tcg_ctx, opcode, temp_arg(datum), temp_arg(address),
                number << 16 | make_memop_idx(memop, 0));
}

static inline void emit_call_if(struct Calls* calls, TCGv_i64 condition, EngineCall call,
                                const void* argument) {
    TCGContext* tcg = calls->uc->tcg_ctx;
    if (HOST_HAS_DETOURS) {
        TCGTemp* datum = tcgv_i64_temp(tcg, condition);
        emit_detour(calls, INDEX_op_qemu_st_i64, datum, datum, MO_64,
                    (struct uc_detour){(void*)call, NULL, argument, true});
        return;
    }
    TCGLabel* skip = gen_new_label(tcg);
    tcg_gen_brcondi_i64(tcg, TCG_COND_EQ, condition, 0, skip);
    emit_step(calls, call, argument, TCG_CALL_NO_WG);
    gen_set_label(tcg, skip);
}

static inline void emit_call_if_wary(struct Calls* calls, EngineCall call, const void* argument) {
    TCGContext* tcg = calls->uc->tcg_ctx;
    TCGv_i64 wary = tcg_temp_new_i64(tcg);
    tcg_gen_ld_i64(tcg, wary, tcg->cpu_env, IN_LANE(wary));
    emit_call_if(calls, wary, call, argument);
    tcg_temp_free_i64(tcg, wary);
}

/* If the block's address now leads elsewhere, it may still be good for another address space. */
static inline void withdraw_block(struct uc_struct* uc, TranslationBlock* block) {
    if (((uc->seams->code_address(uc, block->pc) ^ block->page_addr[0]) & TARGET_PAGE_MASK) == 0) {
        tb_phys_invalidate(uc->tcg_ctx, block, -1);
    }
    uc->cpu->tb_jmp_cache[tb_jmp_cache_hash_func(uc, block->pc)] = NULL;
}
