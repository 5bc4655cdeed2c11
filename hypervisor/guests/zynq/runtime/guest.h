/* What a program can use, as a guest, as a task or with no hypervisor. "system.h" is generated
 * from the system file: it has the partition's devices, interrupts and capabilities. */
#pragma once

#include "gic.h"
#include "system.h"

#ifdef ON_NIZZA
#include "nizza.h"
#else
#include "urtz.h"
#endif

/* These print nothing in a partition that has neither a UART nor `prints_to`. */
void print(const char* text);
void print_number(uint32_t number);
/* A line "NAME VALUE". */
void report(const char* name, uint32_t value);

#ifndef ON_NIZZA
/* Calls `handler` for each event of the ports that are watched, and then finishes the event. */
int32_t handle_events(void (*handler)(const struct urtz_event*));
#endif

/* cycles(), from a9.h, counts from the same start in every partition. */

#if !IS_TASK
/* Lower is more urgent. */
#define IRQ_DEFAULT_PRIORITY 0xA0

/* A program starts with IRQs masked. */
static inline void irq_unmask(void) { __asm__ volatile("cpsie i" ::: "memory"); }
static inline void irq_mask(void) { __asm__ volatile("cpsid i" ::: "memory"); }

/* Enables an interrupt. Its handler runs in Supervisor mode, and can unmask IRQs to nest. */
void irq_attach(uint32_t id, uint8_t priority, void (*handler)(void));
/* For a kernel with its own irq_entry: calls the handler of an interrupt it has acknowledged. */
void irq_dispatch(uint32_t id);

/* Starts TICK_IRQ, at the period that the system file gives. */
void tick_start(uint8_t priority, void (*handler)(void));
/* For the handler: clears the interrupt, and returns how many ticks have passed. That is more
 * than one only with tickless timekeeping. */
uint32_t tick_acknowledge(void);

/* Replaces the entry of one megabyte in the flat translation table. See mmu.h. */
void map_section(uint32_t address, uint32_t descriptor);
#endif
