#pragma once

#include "guest.h"
#include "secret.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ANY_OF(array) (array)[below(COUNT(array))]

/* Memory that it may spoil. */
#define SCRATCH (MEMORY_BASE + 0x100000U)
#define SCRATCH_BYTES 0x1000U

/* It outlasts a restart. test_urtz_rogues.py knows the order. */
struct ledger {
    uint32_t seed;        /* 0 keeps it quiet */
    uint32_t reckless;    /* whether it may do what it will probably never recover from */
    uint32_t targets[4];  /* where the others keep things */
    uint32_t loot;        /* a secret, once it has seen one or has read another's memory */
    uint32_t operations;  /* that have succeeded, one bit each */
    uint32_t attempts[8]; /* of each kind of action */
};

extern volatile struct ledger ledger;
extern uint32_t mapped[4]; /* what it has been told by URTZ_MAP */

uint32_t random_word(void);
uint32_t random_value(void);
uint32_t random_address(void);
void inspect(uint32_t word);
void run_code(const uint32_t* words, uint32_t count, uint32_t thumb);
_Noreturn void act(void);

static inline uint32_t below(uint32_t limit) { return (random_word() >> 16) * limit >> 16; }
static inline bool one_in(uint32_t odds) { return below(odds) == 0; }

void make_hypercalls(void);

/* For the guest */
void use_coprocessors(void);
void use_the_gic(void);
void use_the_l2(void);
void change_mappings(void);
void search_registers(void);
