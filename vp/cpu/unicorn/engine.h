/* Unicorn as a bare Arm and Thumb executor. It knows the registers that programs compute with;
 * memory, time, exceptions and security belong to its owner, who is called for each of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct Engine;

/* One instruction of the block that is being translated. */
struct EngineInstruction {
    uint32_t pc;
    uint32_t encoding; /* the first halfword of a wide Thumb instruction is the upper */
    unsigned size;
    unsigned it_state;
    bool thumb;
    bool first;
    bool shortened;    /* its block is one that engine_shorten_next_block asked for */
    void* translation; /* of its block */
};

typedef void (*EngineCall)(void* owner, const void* descriptor);

/* For bytes, halfwords and words. Loads are zero-extended, and a doubleword is two words. */
struct EngineTransfers {
    uint32_t (*load[3])(void* owner, const void* descriptor, uint32_t address);
    void (*store[3])(void* owner, const void* descriptor, uint32_t address, uint32_t value);
};

enum { ENGINE_LINE = 32, ENGINE_SHORTCUTS = 2048, ENGINE_CLOSED = 16 /* as a tag */ };

/* Lets aligned accesses to one line reach the host's bytes with no call. A table has
 * ENGINE_SHORTCUTS of these, and a line's number chooses one. Hosts other than x86-64 always call.
 */
struct EngineShortcut {
    uint64_t read, write; /* the line's address, or ENGINE_CLOSED */
    uintptr_t to_host;    /* to be added to an address */
    uint64_t unused;
};

/* Stands before an instruction. Its cost is taken from the budget, and `before` is then called
 * only if that is overdrawn or the stamps differ. */
struct EngineGate {
    uint64_t stamp;
    int64_t cost;
};

/* What generated code shares with its owner. */
struct EngineLane {
    const struct EngineShortcut* shortcuts;
    uint64_t hits; /* of shortcuts */
    uint64_t stamp;
    int64_t budget;
    const struct EngineGate* passed; /* the last gate; set after its call */
    const struct EngineGate** trail; /* where the next gate that leaves one is noted; the same */
    uint64_t wary;
};

/* How to run an instruction. A function may serve in only one of these roles. */
struct EngineStep {
    const void* descriptor;
    const void* argument;          /* what `before` gets in place of the descriptor */
    EngineCall before;             /* optional; may read r0-r14 and the flags */
    const struct EngineGate* gate; /* optional */
    bool leaves_trail;             /* rather than set `passed` */
    bool only_if_wary;             /* `before` is called only while the lane says so */
    EngineCall instead; /* optional; may write them too, and tests the condition itself */
    const struct EngineTransfers* transfers;
    bool takes_shortcuts;
    bool ends_block;
};

/* All are called while translating. */
struct EngineOwner {
    void* self;
    uint32_t (*code_address)(void* self, uint32_t address); /* the physical one */
    uint16_t (*read_code)(void* self, uint32_t address);
    struct EngineStep (*describe)(void* self, const struct EngineInstruction* instruction);
    void (*forget_descriptors)(void* self);
};

/* Live views of the engine's state. The PC and IT state are current only between runs. */
struct EngineRegisters {
    uint32_t* r;
    uint32_t* thumb;
    uint32_t* it_state;
    uint32_t* stack_limit;
};

enum EngineExit {
    ENGINE_LEFT,          /* by engine_leave, or for the engine's own reasons */
    ENGINE_MAGIC_RETURN,  /* the PC and Thumb bit hold an EXC_RETURN or FNC_RETURN */
    ENGINE_UNDEFINED,     /* the PC is at the instruction, here and below */
    ENGINE_INVALID_STATE, /* the Thumb bit is clear */
    ENGINE_STACK_OVERFLOW,
};

enum EngineModel { ENGINE_CORTEX_M33, ENGINE_CORTEX_A9 };

struct Engine* engine_open(enum EngineModel model, const struct EngineOwner* owner);
void engine_close(struct Engine* engine);
enum EngineExit engine_run(struct Engine* engine);
/* Ends engine_run from inside a call to the owner, by longjmp: no destructor may be waiting. */
__attribute__((noreturn)) void engine_leave(struct Engine* engine);
/* Only between runs. */
void engine_discard_translations(struct Engine* engine);
/* The code at a block's address is no longer what was translated. Leave the run after this. */
void engine_reject_translation(struct Engine* engine, void* translation);
/* The next run begins with a block of at most this many instructions. */
void engine_shorten_next_block(struct Engine* engine, unsigned instructions);
/* A Cortex-M33 keeps two translations of its code, which its owner may describe differently. The
 * choice holds from the next run on. */
void engine_choose_translation(struct Engine* engine, bool second);
/* For data. It holds from the next run on. */
void engine_set_big_endian(struct Engine* engine, bool big);

struct EngineRegisters engine_registers(struct Engine* engine);
struct EngineLane* engine_lane(struct Engine* engine);
uint32_t engine_apsr(struct Engine* engine);
void engine_set_apsr(struct Engine* engine, uint32_t value, uint32_t mask);
uint32_t engine_single(struct Engine* engine, unsigned index);
void engine_set_single(struct Engine* engine, unsigned index, uint32_t value);
uint32_t engine_fpscr(struct Engine* engine);
void engine_set_fpscr(struct Engine* engine, uint32_t value);

#ifdef __cplusplus
}
#endif
