/* What entry.S and the C++ code agree on. */
#pragma once

#define TRAP_CALL 0
#define TRAP_PREFETCH_ABORT 1
#define TRAP_DATA_ABORT 2
#define TRAP_FIQ 3

#define FINISH_CAPABILITY 2
#define FINISH_OPERATION 17
