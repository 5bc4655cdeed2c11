/* Only this folder sees Unicorn's private headers. */
#pragma once

#include "engine.h"

#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/tb-hash.h"
#include "uc_priv.h"

/* Generated code has the CPU's state at hand, and none of our cores has this coprocessor. */
#define LANE_OFFSET offsetof(CPUARMState, iwmmxt)
#define NO_JUMP UINT64_MAX

/* Unicorn ends a block at 4000 operations, and one instruction adds fewer than as many again. */
enum { MAX_DETOURS = 8192, JUMPS = 16384 };

/* Where a jump to a computed address went before. */
struct Jump {
    uint64_t key;
    void* code;
};

struct Engine {
    struct uc_seams seams; /* first, so that the seams lead back to their engine */
    struct uc_struct* uc;
    CPUARMState* env;
    struct EngineOwner owner;
    unsigned flushes_seen;
    bool second; /* which translation runs */
    struct Jump jumps[2][JUMPS];

    struct EngineStep step; /* of the instruction that is being translated */
    unsigned detour_count;  /* in its block */
    struct uc_detour detours[MAX_DETOURS];
};

void fill_seams(struct Engine* engine);
/* False if the Arm instruction is not one for it. */
bool emit_as_select(TCGContext* tcg, uint32_t word);

static inline struct Jump* jump_at(struct Engine* engine, target_ulong pc) {
    return &engine->jumps[engine->second][pc / 4 % JUMPS];
}

static inline void forget_jumps(struct Engine* engine) {
    for (unsigned i = 0; i < JUMPS; ++i) {
        engine->jumps[0][i].key = engine->jumps[1][i].key = NO_JUMP;
    }
}
