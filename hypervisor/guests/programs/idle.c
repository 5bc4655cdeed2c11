/* FreeRTOS with no task but its idle task. */
#include "FreeRTOS.h"
#include "task.h"

int main(void) {
    vTaskStartScheduler();
    return 0;
}
