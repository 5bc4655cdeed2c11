/* Holds a motor at a speed. Speeds are in rpm, and drive is in thousandths of full power. */
#pragma once

#include <stdint.h>

/* Takes one noisy reading of the speed, and returns the drive for the next period. */
int32_t control_step(int32_t wanted, int32_t measured);
