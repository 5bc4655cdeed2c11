#pragma once

/* For the calling world. Both use one translation table. */
void start_mmu_and_caches(void);
