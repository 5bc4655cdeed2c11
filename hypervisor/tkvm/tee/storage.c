/* Each application that stores anything has an erase block to itself, so none can use up another's
 * room. A block is slots of 512 bytes: a label, then a log of records in which an id's last counts.
 * A slot's last word is a checksum, which is programmed last, so a cut write leaves a slot that is
 * ignored. A full log moves to a spare block, whose label is written last and has the next
 * generation. */
#include "storage.h"

#include <string.h>

#include "flash.h"

#define MAGIC 0x53454554U /* "TEES" */
#define VERSION 1U
#define SLOT_BYTES 512U
#define SLOT_WORDS (SLOT_BYTES / 4U)
#define REMOVED 0x8000U /* as a record's size */
#define NOWHERE 0xFFFFFFFFU

/* Every version's label begins like this, and has its checksum in the same place. */
struct label {
    uint32_t magic, version, generation;
    uint8_t owner[UUID_BYTES];
};

/* Bytes that it does not use stay erased. */
union slot {
    struct label label;
    struct stored_object record;
    uint32_t words[SLOT_WORDS];
};
_Static_assert(sizeof(struct stored_object) == SLOT_BYTES - 4, "a record leaves one word");

/* FNV-1a. */
static uint32_t checksum(const union slot* slot) {
    uint32_t sum = 0x811C9DC5U;
    for (uint32_t n = 0; n < SLOT_BYTES - 4; n++) {
        sum = (sum ^ ((const uint8_t*)slot)[n]) * 0x01000193U;
    }
    return sum;
}

static bool read_slot(uint32_t at, union slot* slot) {
    for (uint32_t n = 0; n < SLOT_WORDS; n++) {
        slot->words[n] = flash_read(at + 4 * n);
    }
    return slot->words[SLOT_WORDS - 1] == checksum(slot);
}

static bool write_slot(uint32_t at, union slot* slot) {
    slot->words[SLOT_WORDS - 1] = checksum(slot);
    for (uint32_t n = 0; n < SLOT_WORDS; n++) {
        if (slot->words[n] != FLASH_ERASED && !flash_program(at + 4 * n, slot->words[n])) {
            return false;
        }
    }
    return true;
}

static bool read_label(uint32_t block, struct label* label) {
    union slot slot;
    if (flash_read(block) != MAGIC || !read_slot(block, &slot)) {
        return false;
    }
    *label = slot.label;
    return true;
}

static uint32_t block_of(const uint8_t* owner, struct label* newest) {
    uint32_t found = NOWHERE;
    *newest = (struct label){MAGIC, VERSION, 0, {0}};
    memcpy(newest->owner, owner, UUID_BYTES);
    for (uint32_t block = 0; block < FLASH_BLOCKS * FLASH_BLOCK_BYTES; block += FLASH_BLOCK_BYTES) {
        struct label label;
        if (read_label(block, &label) && !memcmp(label.owner, owner, UUID_BYTES) &&
            label.generation > newest->generation) {
            found = block;
            *newest = label;
        }
    }
    return found;
}

/* A newcomer may not take the last one, without which nobody's log could move. */
static uint32_t spare_block(bool newcomer) {
    for (uint32_t block = 0; block < FLASH_BLOCKS * FLASH_BLOCK_BYTES; block += FLASH_BLOCK_BYTES) {
        struct label label, newest;
        if (!read_label(block, &label) || block_of(label.owner, &newest) != block) {
            if (!newcomer) {
                return block;
            }
            newcomer = false;
        }
    }
    return NOWHERE;
}

static bool make_blank(uint32_t block) {
    for (uint32_t at = block; at < block + FLASH_BLOCK_BYTES; at += 4) {
        if (flash_read(at) != FLASH_ERASED) {
            return flash_erase(block);
        }
    }
    return true;
}

/* A record's first word is programmed first, and is never all ones. */
static uint32_t end_of_log(uint32_t block) {
    uint32_t at = block + SLOT_BYTES;
    while (at < block + FLASH_BLOCK_BYTES && flash_read(at) != FLASH_ERASED) {
        at += SLOT_BYTES;
    }
    return at;
}

static bool has_id(uint32_t at, const union slot* wanted) {
    bool same = (uint16_t)flash_read(at) == wanted->record.id_size;
    for (uint32_t n = 1; same && 4 * (n - 1) < wanted->record.id_size; n++) {
        same = flash_read(at + 4 * n) == wanted->words[n];
    }
    return same;
}

/* Returns where the last whole record with this id is. */
static uint32_t find(uint32_t block, uint32_t end, const union slot* wanted, union slot* found) {
    for (uint32_t at = end - SLOT_BYTES; at > block; at -= SLOT_BYTES) {
        if (has_id(at, wanted) && read_slot(at, found)) {
            return at;
        }
    }
    return NOWHERE;
}

/* Copies the records that count, but for the one that `change` replaces, to the slots from `to`,
 * or only counts them. Returns the next free slot. */
static uint32_t copy_log(uint32_t block, const union slot* change, uint32_t to, bool writing) {
    const uint32_t end = block + FLASH_BLOCK_BYTES;
    for (uint32_t at = block + SLOT_BYTES; at < end; at += SLOT_BYTES) {
        union slot slot, last;
        if (read_slot(at, &slot) && slot.record.size != REMOVED && !has_id(at, change) &&
            find(block, end, &slot, &last) == at) {
            if (writing && !write_slot(to, &slot)) {
                return NOWHERE;
            }
            to += SLOT_BYTES;
        }
    }
    return to;
}

static TEE_Result move_log(uint32_t old, const struct label* label, union slot* change) {
    const uint32_t block = spare_block(old == NOWHERE);
    if (block == NOWHERE || (old != NOWHERE && change->record.size != REMOVED &&
                             copy_log(old, change, SLOT_BYTES, false) == FLASH_BLOCK_BYTES)) {
        return TEE_ERROR_STORAGE_NO_SPACE;
    }
    if (!flash_unlock(block) || !make_blank(block)) {
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    }
    const uint32_t first = block + SLOT_BYTES;
    const uint32_t end = old == NOWHERE ? first : copy_log(old, change, first, true);
    union slot next;
    memset(&next, 0xFF, sizeof next);
    memcpy(&next, label, sizeof *label);
    next.label.generation++;
    const bool moved = end != NOWHERE &&
                       (change->record.size == REMOVED || write_slot(end, change)) &&
                       write_slot(block, &next);
    return moved ? TEE_SUCCESS : TEE_ERROR_STORAGE_NOT_AVAILABLE;
}

static TEE_Result append(const uint8_t* owner, union slot* change) {
    struct label label;
    const uint32_t block = block_of(owner, &label);
    if (label.version != VERSION) {
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    }
    const uint32_t end = block == NOWHERE ? NOWHERE : end_of_log(block);
    if (block == NOWHERE || end == block + FLASH_BLOCK_BYTES) {
        return move_log(block, &label, change);
    }
    return flash_unlock(block) && write_slot(end, change) ? TEE_SUCCESS
                                                          : TEE_ERROR_STORAGE_NOT_AVAILABLE;
}

static bool name_slot(union slot* slot, const struct stored_object* object) {
    if (object->id_size > sizeof object->id) {
        return false;
    }
    memset(slot, 0xFF, sizeof *slot);
    slot->record.id_size = object->id_size;
    memcpy(slot->record.id, object->id, object->id_size);
    return true;
}

TEE_Result storage_load(const uint8_t* owner, struct stored_object* object) {
    union slot wanted, found;
    if (!name_slot(&wanted, object)) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    struct label label;
    const uint32_t block = block_of(owner, &label);
    if (label.version != VERSION) {
        return TEE_ERROR_STORAGE_NOT_AVAILABLE;
    }
    if (block == NOWHERE || find(block, end_of_log(block), &wanted, &found) == NOWHERE ||
        found.record.size == REMOVED) {
        return TEE_ERROR_ITEM_NOT_FOUND;
    }
    *object = found.record;
    return TEE_SUCCESS;
}

TEE_Result storage_store(const uint8_t* owner, const struct stored_object* object) {
    union slot change;
    if (!name_slot(&change, object) || object->size > sizeof object->value) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    change.record.size = object->size;
    memcpy(change.record.value, object->value, object->size);
    return append(owner, &change);
}

TEE_Result storage_remove(const uint8_t* owner, const struct stored_object* object) {
    union slot change;
    if (!name_slot(&change, object)) {
        return TEE_ERROR_BAD_PARAMETERS;
    }
    change.record.size = REMOVED;
    return append(owner, &change);
}
