/* Linked into Trusted Firmware-A's BL1 and BL2, in place of two of the Juno's functions.
 *
 * After a failed check the Juno resets into a firmware update, which runs a Normal-world program
 * from the flash without checking it. T-KVM must stop instead. */
#include <stdbool.h>

#include "stop.h"

_Noreturn void __wrap_plat_error_handler(int error);
bool __wrap_plat_arm_bl1_fwu_needed(void);

void __wrap_plat_error_handler(int error) {
    (void)error;
    stop_boot("the next image");
}

bool __wrap_plat_arm_bl1_fwu_needed(void) { return false; }
