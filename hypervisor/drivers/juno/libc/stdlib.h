/* FreeRTOS includes this for size_t and NULL. */
#pragma once

#include <stddef.h>
