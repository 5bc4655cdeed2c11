/* Unicorn as a bare Thumb executor. It knows the registers that programs compute with; memory,
 * time, exceptions and security belong to its owner, who is called for each of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct Engine;

/* What to run before an instruction, or in its place. Only a replacement may write r0-r14. */
struct EngineStep {
    void (*call)(void* owner, const void* descriptor);
    const void* descriptor;
    bool replaces;
};

struct EngineOwner {
    void* self;
    /* While translating. */
    uint16_t (*read_code)(void* self, uint32_t address);
    struct EngineStep (*describe)(void* self, uint32_t pc, uint32_t encoding, unsigned size,
                                  unsigned it_state);
    void (*forget_descriptors)(void* self);
    /* While running. Loads are zero-extended. */
    uint32_t (*load)(void* self, uint32_t address, unsigned size);
    void (*store)(void* self, uint32_t address, uint32_t value, unsigned size);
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

struct Engine* engine_open_m33(const struct EngineOwner* owner);
void engine_close(struct Engine* engine);
enum EngineExit engine_run(struct Engine* engine);
/* Ends engine_run from inside a call to the owner, by longjmp: no destructor may be waiting. */
__attribute__((noreturn)) void engine_leave(struct Engine* engine);
/* Only between runs. */
void engine_discard_translations(struct Engine* engine);

struct EngineRegisters engine_registers(struct Engine* engine);
uint32_t engine_apsr(struct Engine* engine);
void engine_set_apsr(struct Engine* engine, uint32_t value, uint32_t mask);
uint32_t engine_single(struct Engine* engine, unsigned index);
void engine_set_single(struct Engine* engine, unsigned index, uint32_t value);
uint32_t engine_fpscr(struct Engine* engine);
void engine_set_fpscr(struct Engine* engine, uint32_t value);

#ifdef __cplusplus
}
#endif
