/* Sleeps through all the time that it is given. */
#include "guest.h"

int main(void) {
    for (;;) {
        wait_for_interrupt();
    }
}
