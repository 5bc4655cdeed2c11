/* What signal_return.S and the C++ code agree on. */
#pragma once

#define FINISH_CAPABILITY 2
#define FINISH_OPERATION 17
