/* Cubic equations, integer square roots and conversions of angles. MiBench prints each result,
 * but the times in Martins et al. leave no room for that. We add them up instead. */
#include <math.h>

#include "common.h"

#define PI 3.14159265358979323846

struct steps {
    double first, step;
    int count;
};

#if LARGE
static const struct steps a_steps = {1, 1, 9}, b_steps = {10, -0.25, 40}, c_steps = {5, 0.61, 17},
                          d_steps = {-1, -0.451, 9}, degree_steps = {0, 0.001, 360001},
                          radian_steps = {0, PI / 5760, 11521};
#else
static const struct steps a_steps = {1, 1, 9}, b_steps = {10, -1, 10}, c_steps = {5, 0.5, 20},
                          d_steps = {-1, -1, 10}, degree_steps = {0, 1, 361},
                          radian_steps = {0, PI / 180, 361};
#endif

static double nth(struct steps steps, int n) { return steps.first + n * steps.step; }

/* Each group of results leaves one of these in the output. */
struct sums {
    double count, values, squares;
};

static void add(struct sums* sums, double value) {
    sums->count++;
    sums->values += value;
    sums->squares += value * value;
}

static void add_real_roots(struct sums* roots, double a, double b, double c, double d) {
    const double p = b / a, q = c / a, r = d / a;
    const double big_q = (p * p - 3 * q) / 9;
    const double big_r = (2 * p * p * p - 9 * p * q + 27 * r) / 54;
    const double q_cubed = big_q * big_q * big_q;
    if (big_r * big_r <= q_cubed) {
        const double angle = acos(big_r / sqrt(q_cubed));
        for (int turns = 0; turns < 3; turns++) {
            add(roots, -2 * sqrt(big_q) * cos((angle + 2 * PI * turns) / 3) - p / 3);
        }
    } else {
        const double term = pow(sqrt(big_r * big_r - q_cubed) + fabs(big_r), 1.0 / 3);
        add(roots, copysign(term + big_q / term, -big_r) - p / 3);
    }
}

static void solve_cubics(double a, double b) {
    struct sums roots = {0};
    for (int c = 0; c < c_steps.count; c++) {
        for (int d = 0; d < d_steps.count; d++) {
            add_real_roots(&roots, a, b, nth(c_steps, c), nth(d_steps, d));
        }
    }
    file_write(&output, &roots, sizeof roots);
}

/* With 16 bits of fraction. */
static uint32_t square_root(uint32_t number) {
    uint32_t root = 0;
    uint64_t remainder = 0;
    for (int round = 0; round < 32; round++) {
        remainder = remainder << 2 | number >> 30;
        number <<= 2;
        const uint64_t trial = (uint64_t)root << 2 | 1;
        root <<= 1;
        if (remainder >= trial) {
            remainder -= trial;
            root |= 1;
        }
    }
    return root;
}

static void take_square_roots(uint32_t first, uint32_t step, uint32_t count) {
    struct sums roots = {0};
    for (uint32_t n = 0; n < count; n++) {
        add(&roots, square_root(first + n * step));
    }
    file_write(&output, &roots, sizeof roots);
}

static void convert(struct steps angles, double half_turn, double new_half_turn) {
    struct sums converted = {0};
    for (int n = 0; n < angles.count; n++) {
        add(&converted, nth(angles, n) * new_half_turn / half_turn);
    }
    file_write(&output, &converted, sizeof converted);
}

void make_input(void) {}

void run_program(void) {
    for (int a = 0; a < a_steps.count; a++) {
        for (int b = 0; b < b_steps.count; b++) {
            solve_cubics(nth(a_steps, a), nth(b_steps, b));
        }
    }
    take_square_roots(0, LARGE ? 2 : 1, LARGE ? 50000 : 1001);
    take_square_roots((1U << 30) - 12345, 1, LARGE ? 16384 : 1);
    convert(degree_steps, 180, PI);
    convert(radian_steps, PI, 180);
}
