/* No task but FreeRTOS's idle one, which gives the processor to the Normal world. */
int main(void) { return 0; }
