/* The runtime sleeps when `main` returns. */
int main(void) { return 0; }
