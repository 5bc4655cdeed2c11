/* What the files of the 32-bit engine share. */
#pragma once

#include "calls.h"

#define NO_JUMP UINT64_MAX

struct Engine {
    struct uc_seams seams; /* first, so that the seams lead back to their engine */
    struct uc_struct* uc;
    CPUARMState* env;
    struct EngineOwner owner;
    unsigned flushes_seen;
    bool second; /* which translation runs */
    struct Jump jumps[2][JUMPS];

    struct EngineStep step; /* of the instruction that is being translated */
    struct Calls calls;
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
