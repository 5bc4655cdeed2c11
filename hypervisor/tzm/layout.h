/* Offsets in struct core, for the world switch. */
#pragma once

#define VECTOR_COUNT 112
#define CORE_S_VM 448
#define CORE_GUEST 496
#define CORE_S_VM_SVC 500
#define CORE_NUMBER 504
#define CORE_PASSIVE 512
#define CORE_BYTES 1024
