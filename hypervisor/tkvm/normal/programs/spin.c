/* Always has something to do. */
#include "guest.h"

volatile uint32_t rounds;

int main(void) {
    for (;;) {
        rounds++;
    }
}
