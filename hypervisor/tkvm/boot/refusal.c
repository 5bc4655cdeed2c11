/* Linked into Trusted Firmware-A's BL1 and BL2, in place of two of the Juno's functions.
 *
 * After a failed check the Juno resets into a firmware update, which runs a Normal-world program
 * from the flash without checking it. T-KVM must stop instead. */
#include <common/tbbr/tbbr_img_def.h>

#include "stop.h"

_Noreturn void __wrap_plat_error_handler(int error);
unsigned __wrap_bl1_plat_get_next_image_id(void);

void __wrap_plat_error_handler(int error) {
    (void)error;
    stop_boot("the next image");
}

unsigned __wrap_bl1_plat_get_next_image_id(void) { return BL2_IMAGE_ID; }
