/* The RTOS takes FIQs only. IRQs and SErrors are left for the Normal world. */
#pragma once

#define PSTATE_FLAGS 0xF0000000U
#define PSTATE_USER 0x380
#define PSTATE_TASK 0x385
