// An image is a list of cases. A run starts one on CPU0, in EL3 with all interrupts masked and the
// MMU off, and prints one line: what the case noted, and the exceptions that it took.
//
// All levels and both worlds share the image, so a case walks among them: go(NS_EL1); go(EL3);
// It stays on SP_EL0, and leaves the other stacks to handlers. An exception without a handler is
// noted as el2(ESR,FAR,HPFAR) or irq1(ID), and its instruction is skipped; after a failed fetch the
// function that was called returns.
#pragma once

#include <stdbool.h>

#include "../../case_list.h"
#include "registers.h"

typedef uint64_t Routine(uint64_t x0, uint64_t x1);

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(item, array)                                                                          \
    for (__typeof__(&*(array)) item = (array); item < (array) + COUNT(array); ++item)
#define FOR(item, ...)                                                                             \
    for (uint64_t item##s[] = {__VA_ARGS__}, item##_index = 0, item;                               \
         item##_index < COUNT(item##s) && (item = item##s[item##_index], true); ++item##_index)

// A Routine in assembly language. Its end returns.
#define ROUTINE(name, text)                                                                        \
    Routine name;                                                                                  \
    __asm__(".pushsection .text.routines; .balign 64; .global " #name "\n"                         \
            ".type " #name ", %function\n" #name ":\n" text "\nret; .ltorg\n"                      \
            ".size " #name ", . - " #name "; .popsection");

#define KB 0x400UL
#define MB 0x100000UL
#define RAM 0x80000000UL // 2 MB of code, then 2 MB of variables
#define SCRATCH (RAM + 16 * MB)

void say(const char* word);
void note(uint64_t value);
void append(const char* text); // to the last word
void append_number(uint64_t value);
__attribute__((noreturn)) void finish(void);

// Bit 0 is SCR_EL3.NS, and bits 3:2 are the level.
enum Place { S_EL0 = 0, NS_EL0 = 1, S_EL1 = 4, NS_EL1 = 5, EL2 = 9, EL3 = 12, EL3_FOR_NS = 13 };
#define EVERYWHERE EL3, S_EL1, S_EL0, EL2, NS_EL1, NS_EL0

void go(uint64_t place); // masks all interrupts, but for those whose PSR bits are added
void say_place(uint64_t place);

enum Kind { SYNCHRONOUS, IRQ, FIQ, SERROR };

struct Frame {
    uint64_t x[31];
    uint32_t level, vector; // the offset in the table
    uint64_t elr, spsr;
};
typedef void (*Handler)(struct Frame*);

extern Handler volatile handler;     // for all levels and kinds
extern volatile uint32_t exceptions; // how many the default handler has seen
extern volatile bool quiet;          // it then notes nothing
extern volatile uint32_t boots;      // 1 after power-on

static inline enum Kind kind_of(const struct Frame* frame) { return frame->vector >> 7 & 3; }
uint64_t syndrome_of(const struct Frame* frame);
void note_and_go_on(struct Frame* frame); // the default handler
void go_on(struct Frame* frame);

extern bool on_juno;
extern uint64_t nowhere;               // a physical address at which nothing answers
extern Code volatile core_function[4]; // what the other cores run, in the state of a new case

static inline unsigned this_core(void) { return GET(mpidr_el1) & 3; }

Routine load, store, jump; // single instructions on 64 bits, which an abort can skip
void spin(uint64_t turns);
void note_access(uint64_t address); // as rwx or r--, where a RET lies
