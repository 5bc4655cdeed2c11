/* The key store: ECDSA keys on P-256, which never leave the Secure world.
 *
 * A key belongs to the identity that the kernel gave its client with TKVM_IDENTIFY. A client that
 * has none is refused a session. The first parameter of each command is a value, whose `a` is the
 * key's slot; the others are memory references. */
#pragma once

#define KEYS_UUID {0x2d8c90e7, 0x61b4, 0x4f3a, {0x85, 0xd2, 0x17, 0xc9, 0x4e, 0xf0, 0x6a, 0x3b}}

/* (slot) Returns TEEC_ERROR_ACCESS_CONFLICT if the slot has a key already. */
#define KEYS_GENERATE 0U
/* (slot, out: key) This and the others return TEEC_ERROR_ITEM_NOT_FOUND for an empty slot. */
#define KEYS_PUBLIC_KEY 1U
/* (slot, in: message, out: signature) Signs the message's SHA-256. */
#define KEYS_SIGN 2U
/* (slot) */
#define KEYS_DELETE 3U

#define KEYS_SLOTS 8U             /* for each identity */
#define KEYS_PUBLIC_KEY_BYTES 65U /* 4, x and y, as in SEC 1 */
#define KEYS_SIGNATURE_BYTES 64U  /* r and s, big-endian */
