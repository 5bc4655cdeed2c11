#pragma once

/* Returns only if the attestation service knows each of the Normal world's images, or the system
 * has no trusted boot. It never waits, so the idle task cannot start the Normal world meanwhile. */
void check_normal_world(void);
