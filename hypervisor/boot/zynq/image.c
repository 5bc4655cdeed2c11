/* Authenticates and loads the system image, from a BOOT.BIN in bootgen's format.
 *
 * The flash may answer differently each time, so each part is read once, and it is the copy that is
 * checked and used. The boot header is not read at all. Nor is it needed to find the primary key:
 * this code holds the same hash as the fuses, and the BootROM has checked this code with that key.
 *
 * In this format a partition's signature does not say where it goes, or what it goes with. So its
 * certificate's user data carries a label that does, and the image is attested as a whole. */
#include <stddef.h>
#include <string.h>

#include "crypto.h"
#include "fsbl.h"

#define HEADERS_OFFSET 0x8C0U
#define FOR_CPU 0x10U
#define SIGNED BIT(15)

struct label {
    struct digest system_image;
    uint32_t address, words, unused[4];
};

struct key {
    struct rsa_key rsa;
    uint32_t padding[15];
};

/* It follows what it signs, and signs itself too, up to the last field. */
struct certificate {
    uint32_t format, size;
    struct label label;
    struct key primary, secondary;
    struct rsa_number secondary_signature, signature;
};

struct partition {
    uint32_t stored_words, plain_words, total_words, address, entry, offset_words, attributes;
    uint32_t unused[9];
};

enum { FSBL, HYPERVISOR, BINARIES, PARTITION_COUNT };

struct headers {
    uint32_t version, partition_count, unused[238];
    struct partition partitions[15];
    struct certificate certificate;
};

_Static_assert(sizeof(struct certificate) == 0x6C0, "");
_Static_assert(HEADERS_OFFSET + offsetof(struct headers, partitions) == 0xC80, "");

/* Wide arguments, so that no sum or product of the image's fields can wrap. */
static void read_flash(const char* subject, void* to, uint64_t offset, uint64_t bytes) {
    const uint64_t start = boot_image_offset() + offset;
    require(start + bytes <= FLASH_BYTES, subject, "it ends outside the flash");
    memcpy(to, (const void*)(FLASH_BASE + (uint32_t)start), (size_t)bytes);
    dsb();
}

static bool same(const struct digest* one, const struct digest* other) {
    return memcmp(one, other, sizeof *one) == 0;
}

static void authenticate(const char* subject, const void* data, size_t bytes,
                         const struct certificate* certificate) {
    static const struct digest trusted = {PRIMARY_KEY_HASH};
    struct digest digest = sha256(&certificate->primary, sizeof(struct key), NULL, 0);
    require(same(&digest, &trusted), subject, "the primary key is missing or wrong");
    digest = sha256(&certificate->secondary, sizeof(struct key), NULL, 0);
    require(rsa_verify(&certificate->primary.rsa, &certificate->secondary_signature, &digest),
            subject, "the secondary key is not signed by the primary");
    digest = sha256(data, bytes, certificate, offsetof(struct certificate, signature));
    require(rsa_verify(&certificate->secondary.rsa, &certificate->signature, &digest), subject,
            "the signature is wrong");
}

/* Returns the system image that the partition says it belongs to. */
static struct digest load(const char* subject, const struct partition* partition, uint32_t address,
                          uint32_t room) {
    static struct certificate certificate;
    const uint32_t certificate_words = sizeof certificate / 4U;
    require((partition->attributes & SIGNED) != 0U, subject, "it is not signed");
    require(partition->stored_words > partition->plain_words, subject, "it is not encrypted");
    require(partition->attributes == (FOR_CPU | SIGNED), subject, "it has unknown attributes");
    require(partition->address == address && partition->plain_words <= room / 4U, subject,
            "it lies outside its memory");
    require(partition->total_words >= (uint64_t)partition->stored_words + certificate_words,
            subject, "it overlaps its certificate");

    const uint64_t offset = 4ULL * partition->offset_words;
    const uint64_t bytes = 4ULL * (partition->total_words - certificate_words);
    read_flash(subject, &certificate, offset + bytes, sizeof certificate);
    read_flash(subject, (void*)STAGING_BASE, offset, bytes);
    authenticate(subject, (const void*)STAGING_BASE, (size_t)bytes, &certificate);
    require(certificate.label.address == address &&
                certificate.label.words == partition->plain_words,
            subject, "it was signed for another place");
    decrypt(subject, STAGING_BASE, partition->stored_words, address, partition->plain_words);
    return certificate.label.system_image;
}

uint32_t load_system_image(void) {
    static struct headers headers;
    read_flash("headers", &headers, HEADERS_OFFSET, sizeof headers);
    authenticate("headers", &headers, offsetof(struct headers, certificate), &headers.certificate);
    require(headers.partition_count == PARTITION_COUNT, "headers", "there must be 3 partitions");

    const struct partition* const kernel = &headers.partitions[HYPERVISOR];
    const struct digest first = load("hypervisor", kernel, KERNEL_BASE, KERNEL_BYTES);
    const struct digest second =
        load("binaries", &headers.partitions[BINARIES], IMAGES_BASE, IMAGES_BYTES);
    require(same(&first, &second), "binaries", "it belongs to another system image");
    require(kernel->entry == KERNEL_BASE, "hypervisor", "its entry is not its first word");
    return KERNEL_BASE;
}
