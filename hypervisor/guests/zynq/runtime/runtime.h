/* What the runtime's files share. */
#pragma once

#include "guest.h"

extern char bss_start[], bss_end[];

int main(void);
void console_start(void);
