/* What the dispatcher's files share. */
#pragma once

#include <stdbool.h>

#include <arch_helpers.h>

#include "monitor_calls.h"

/* Of the one core that has a Secure world. */
extern u_register_t tkvmd_mpidr;
extern uint32_t tkvmd_options;

static inline bool is_resident(void) { return read_mpidr_el1() == tkvmd_mpidr; }
static inline bool has_option(uint32_t option) { return (tkvmd_options & option) != 0U; }

void tkvmd_apply_options(uint32_t options);
void tkvmd_register_power(void);
