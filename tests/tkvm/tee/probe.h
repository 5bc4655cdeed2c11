/* The commands of probe.c. */
#pragma once

#define PROBE_UUID {0x11111111, 0x2222, 0x3333, {0x44, 0x44, 0x55, 0x55, 0x66, 0x66, 0x77, 0x77}}

#define PROBE_COUNT 0     /* (out value) how often this instance has been asked */
#define PROBE_ADD 1       /* (in value, inout value) */
#define PROBE_REVERSE 2   /* (in memory, out memory) */
#define PROBE_INCREMENT 3 /* (inout memory) each byte */
#define PROBE_LOCATE 4    /* (any, out value, out value) the first's buffer, and a global */
#define PROBE_READ 5      /* (any, inout value) from an address to its word */
#define PROBE_WRITE 6     /* (any, in value) */
#define PROBE_JUMP 7      /* (any, in value) */
#define PROBE_PANIC 8
#define PROBE_SPIN 9 /* (inout memory) counts in its first word for ever */
#define PROBE_RECURSE 10
#define PROBE_PRIVILEGED 11 /* (in value) one of several instructions */
#define PROBE_STORE 12      /* (in memory: id, in memory) */
#define PROBE_LOAD 13       /* (in memory: id, out memory) */
#define PROBE_OVERSIZE 14   /* (in value) asks the TEE to store an id and a value of these sizes */
#define PROBE_RANDOM 15     /* (out memory) */
#define PROBE_IDENTITY 16   /* (out memory) */
