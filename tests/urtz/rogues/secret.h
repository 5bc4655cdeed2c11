#pragma once

/* The top three bytes of each word that a victim keeps to itself. */
#define SECRET 0x5EC2E700U
#define IS_SECRET(word) (((word) & ~0xFFU) == SECRET)
