/* Two 16-bit chips side by side, with Intel's command set. */
#include "flash.h"

#include "FreeRTOS.h"
#include "juno.h"
#include "task.h"

#define BOTH(half) ((half) * 0x10001U)
#define READ_ARRAY BOTH(0xFFU)
#define CLEAR_STATUS BOTH(0x50U)
#define PROGRAM BOTH(0x40U)
#define ERASE BOTH(0x20U)
#define LOCKING BOTH(0x60U)
#define CONFIRM BOTH(0xD0U)
#define READY BOTH(0x80U)
#define FAILED BOTH(0x3AU)

static reg32* word_at(uint32_t offset) { return (reg32*)(SECURE_FLASH_BASE + offset); }

uint32_t flash_read(uint32_t offset) { return *word_at(offset); }

/* After a command the chips show their status. An erasure takes long enough to sleep through. */
static bool command(uint32_t offset, uint32_t first, uint32_t second) {
    reg32* const word = word_at(offset);
    *word = CLEAR_STATUS;
    *word = first;
    *word = second;
    uint32_t status;
    while (((status = *word) & READY) != READY) {
        if (first == ERASE) {
            vTaskDelay(1);
        }
    }
    *word = READ_ARRAY;
    return !(status & FAILED);
}

bool flash_unlock(uint32_t offset) { return command(offset, LOCKING, CONFIRM); }
bool flash_program(uint32_t offset, uint32_t word) { return command(offset, PROGRAM, word); }
bool flash_erase(uint32_t offset) { return command(offset, ERASE, CONFIRM); }
