/* Keeps the core busy, and uses next to no memory. */
#include "guest.h"

volatile uint32_t rounds;

int main(void) {
    for (;;) {
        rounds++;
    }
}
