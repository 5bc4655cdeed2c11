// In place of the generated header.
#pragma once

#define MAX_PARTITIONS 8
#define MAX_PORTS 8
#define MAX_LOCKS 2
