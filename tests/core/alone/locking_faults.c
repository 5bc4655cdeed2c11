// Faults on which QEMU locks up, which ends its process.
#include "cases.h"

CASE(bus_errors_can_be_ignored, "1") {
    CCR |= BFHFNMIGN;
    DO("cpsid f");
    REG(UNMAPPED) = 1;
    note(1);
}
