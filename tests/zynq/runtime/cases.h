// An image is a list of cases. A run starts one on CPU0, in Secure System mode with A, I and F set
// and the MMU off, and prints one line: what the case noted, and the exceptions that it took.
//
// Both worlds and all modes share the image, so a case walks among them: non_secure(); user();
// An exception without a handler is noted, and its instruction is skipped; after a failed fetch
// the function that was called returns.
#pragma once

#include <stdbool.h>

#include "../../case_list.h"
#include "registers.h"

typedef uint32_t Routine(uint32_t r0, uint32_t r1);

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(item, array)                                                                          \
    for (__typeof__(&*(array)) item = (array); item < (array) + COUNT(array); ++item)

// A Routine in assembly language. Its end returns.
#define ROUTINE(state, name, text)                                                                 \
    Routine name;                                                                                  \
    __asm__(".pushsection .text.routines; .syntax unified; .balign 32; ." state "\n"               \
            ".type " #name ", %function\n" #name ":\n" text "\nbx lr; .ltorg\n"                    \
            ".size " #name ", . - " #name "; .popsection");
#define ARM(name, text) ROUTINE("arm", name, text)
#define THUMB(name, text) ROUTINE("thumb", name, text)
#define BOTH(name, text) ARM(name##_arm, text) THUMB(name##_thumb, text)
#ifdef __thumb__
#define OWN THUMB // the state that the cases are compiled for
#else
#define OWN ARM
#endif

// The image has the first two megabytes at `ram`. Addresses near it are noted as ram+offset.
extern char ram[];
#define RAM ((uint32_t)ram)
#define MB 0x100000U
#define SCRATCH (RAM + 16 * MB)

void say(const char* word);
void note(uint32_t value);
void note_address(uint32_t address);
void append(const char* text); // to the last word
void append_number(uint32_t value);
void append_address(uint32_t address);
__attribute__((noreturn)) void finish(void);

enum Exception {
    RESET,
    UNDEFINED,
    CALL,
    PREFETCH_ABORT,
    DATA_ABORT,
    INTERRUPT = 6,
    FAST_INTERRUPT
};
enum Vectors { SECURE_VECTORS, NON_SECURE_VECTORS, MONITOR_VECTORS };

struct Frame {
    uint16_t exception, vectors;
    uint32_t spsr;
    uint32_t r[13];
    uint32_t lr; // as at entry, and then where to return
    uint32_t cpsr;
};
typedef void (*Handler)(struct Frame*);

extern Handler volatile handlers[8]; // by exception, whichever the vectors
extern volatile uint32_t exceptions; // how many the default handler has seen
extern volatile bool quiet;          // it then notes nothing
extern volatile uint32_t boots;      // 1 after power-on
extern const uint32_t vectors[3][8];

void note_and_go_on(struct Frame* frame); // the default handler
void name_exception(const struct Frame* frame);
void go_on(struct Frame* frame);

// These keep all else in the CPSR and SCR. Only privileged() may be called in User mode.
void secure(void);
void non_secure(void);
void user(void);
void privileged(void);
uint32_t in_monitor(Routine* routine, uint32_t r0, uint32_t r1);

void start_cpu1(Code function); // in the state in which a case starts
void cpu1_reset(void);          // where CPU1 must enter for that
extern Code volatile cpu1_function;

Routine load, load_byte, store, jump; // single instructions, which an abort can skip
uint32_t execute(uint32_t arm_instruction, uint32_t r0);
void spin(uint32_t turns);
void wait_for(const volatile uint32_t* word, uint32_t at_least);
void fpu_on(void);

void gic_on(uint32_t cpu_control);
void enable_interrupt(unsigned id, bool is_secure, unsigned priority);
void pend(unsigned id);
