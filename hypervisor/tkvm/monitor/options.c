/* The options that the papers' measurements need. */
#include <common/bl_common.h>

#include "tkvmd.h"

u_register_t tkvmd_mpidr;
uint32_t tkvmd_options;

/* In probes.S. */
extern char tkvmd_stamping_vectors[];
void tkvmd_disable_caches(uintptr_t start, size_t size);

void tkvmd_apply_options(uint32_t options) {
    tkvmd_options = options;
    if (has_option(OPTION_MEASURE)) {
        /* This lets the Normal world count the Secure world's cycles and events. */
        write_mdcr_el3((read_mdcr_el3() | MDCR_SPME_BIT) & ~(MDCR_SCCD_BIT | MDCR_MCCD_BIT));
        write_vbar_el3((uintptr_t)tkvmd_stamping_vectors);
        isb();
    }
    if (!has_option(OPTION_CACHES)) {
        tkvmd_disable_caches(BL31_START, BL31_END - BL31_START);
    }
}
