#pragma once

#include "mailbox.h"

/* One round of the Juno's TRNG, which only the Secure world reaches. */
TEE_Result gather_entropy(uint8_t entropy[ENTROPY_BYTES]);
