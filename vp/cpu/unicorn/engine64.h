/* Unicorn as a bare A64 executor. As in engine.h, memory, time, exceptions and security belong to
 * its owner. It has no gates: each block begins with a call. */
#pragma once

#include "engine.h"

#ifdef __cplusplus
extern "C" {
#endif

struct Engine64;

/* By the logarithm of the size. Loads are zero-extended; a store's value may have further bits. */
struct Engine64Transfers {
    uint64_t (*load[4])(void* owner, const void* descriptor, uint64_t address);
    void (*store[4])(void* owner, const void* descriptor, uint64_t address, uint64_t value);
};

/* How to run an instruction. A function may serve in only one of these roles. */
struct Engine64Step {
    const void* descriptor;
    const void* argument; /* what `before` gets in place of the descriptor */
    EngineCall before;    /* may read the registers */
    bool only_if_wary;    /* `before` is called only while the lane says so */
    EngineCall instead;   /* optional; may write them too */
    const struct Engine64Transfers* transfers;
    bool takes_shortcuts;
    bool ends_block;
};

/* All are called while translating. `translation` is null but for a block's first instruction. */
struct Engine64Owner {
    void* self;
    uint32_t (*code_address)(void* self, uint64_t address); /* the physical one */
    uint32_t (*read_code)(void* self, uint64_t address);
    struct Engine64Step (*describe)(void* self, uint64_t pc, uint32_t word, void* translation);
    void (*forget_descriptors)(void* self);
};

/* Live views of the engine's state. The PC is current only between runs. */
struct Engine64Registers {
    uint64_t* x; /* x0-x30, then the stack pointer that is in use */
    uint64_t* pc;
};

enum Engine64Exit { ENGINE64_LEFT, ENGINE64_UNDEFINED, ENGINE64_MISALIGNED_PC };

struct Engine64* engine64_open(const struct Engine64Owner* owner);
void engine64_close(struct Engine64* engine);
enum Engine64Exit engine64_run(struct Engine64* engine);
/* Ends engine64_run from inside a call to the owner, by longjmp: no destructor may be waiting. */
__attribute__((noreturn)) void engine64_leave(struct Engine64* engine);
/* The code at a block's address is no longer what was translated. Leave the run after this. */
void engine64_reject_translation(struct Engine64* engine, void* translation);

struct Engine64Registers engine64_registers(struct Engine64* engine);
struct EngineLane* engine64_lane(struct Engine64* engine);
uint64_t* engine64_vector(struct Engine64* engine, unsigned index); /* its two halves */
uint32_t engine64_nzcv(struct Engine64* engine);
void engine64_set_nzcv(struct Engine64* engine, uint32_t value);
uint32_t engine64_fpcr(struct Engine64* engine);
void engine64_set_fpcr(struct Engine64* engine, uint32_t value);
uint32_t engine64_fpsr(struct Engine64* engine);
void engine64_set_fpsr(struct Engine64* engine, uint32_t value);

#ifdef __cplusplus
}
#endif
