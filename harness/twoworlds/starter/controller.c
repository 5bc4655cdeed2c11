/* A low-pass filter, and a proportional-integral controller behind it. */
#include "controller.h"

#define TAPS 16
#define ONE 256 /* in the fixed point of the weights and gains */
#define PROPORTIONAL_GAIN 96
#define INTEGRAL_GAIN 3
#define FULL_POWER 1000

static const int16_t weights[TAPS] = {2, 5, 9, 14, 19, 24, 27, 28, 28, 27, 24, 19, 14, 9, 5, 2};

static int32_t filter(int32_t reading) {
    static int32_t history[TAPS];
    static uint32_t newest;
    history[++newest % TAPS] = reading;
    int32_t sum = 0;
    for (uint32_t age = 0; age < TAPS; age++) {
        sum += weights[age] * history[(newest - age) % TAPS];
    }
    return sum / ONE;
}

static int32_t clamp(int32_t value, int32_t most) {
    return value < 0 ? 0 : value > most ? most : value;
}

int32_t control_step(int32_t wanted, int32_t measured) {
    static int32_t integral;
    const int32_t error = wanted - filter(measured);
    integral = clamp(integral + INTEGRAL_GAIN * error, FULL_POWER * ONE);
    return clamp((PROPORTIONAL_GAIN * error + integral) / ONE, FULL_POWER);
}
