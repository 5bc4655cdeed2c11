/* The attestation service. A session measures one image after another with SHA-256, and compares
 * each with the reference that the Secure world was built with. Parameters are memory references.
 */
#pragma once

#include <stdint.h>

#define ATTESTATION_UUID                                                                           \
    {0x7b1f64c2, 0x3a5e, 0x4d09, {0x9c, 0x41, 0x5e, 0x0d, 0xa7, 0x28, 0xb3, 0x61}}

/* (in: bytes) Adds the next part of the image. */
#define ATTESTATION_MEASURE 0U
/* (in: the reference's name, without a terminator) Ends the image. Returns TEEC_SUCCESS if it
 * matches, TEEC_ERROR_SECURITY if not, and TEEC_ERROR_ITEM_NOT_FOUND for an unknown name. */
#define ATTESTATION_VERIFY 1U
/* (in: nonce, out: report, out: signature) Reports on the last verification. The signature is of
 * the report's SHA-256, and has the form of the key store's. */
#define ATTESTATION_REPORT 2U
/* (out: key) The key of this board's reports, in the form of the key store's. */
#define ATTESTATION_PUBLIC_KEY 3U

#define ATTESTATION_REPORT_VERSION 1U
#define ATTESTATION_NAME_BYTES 32U
#define ATTESTATION_NONCE_BYTES 32U

struct attestation_report {
    uint32_t version;
    uint32_t result;                   /* of the verification */
    char name[ATTESTATION_NAME_BYTES]; /* padded with zeros */
    uint8_t digest[32];
    uint8_t nonce[ATTESTATION_NONCE_BYTES];
};
