/* What the three image programs share, including their input. They follow Smith and Brady's SUSAN:
 * each pixel is judged by how much of its neighbourhood is about as bright as itself. */
#pragma once

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

#define WIDTH (LARGE ? 384 : 76)
#define HEIGHT (LARGE ? 288 : 95)

#define FOR_EACH_PIXEL(x, y, margin)                                                               \
    for (int y = (margin); y < HEIGHT - (margin); y++)                                             \
        for (int x = (margin); x < WIDTH - (margin); x++)

struct offset {
    int x, y;
};

static uint8_t image[HEIGHT][WIDTH];
static uint8_t similarities[2 * 256 + 1];

/* Reads the image, and tabulates how similar two pixels are, from 0 to 100. */
static inline void read_image(int sharpness) {
    file_read(&input, image, sizeof image);
    for (int difference = -256; difference <= 256; difference++) {
        double power = 1;
        for (int n = 0; n < sharpness; n++) {
            power *= difference / 20.0;
        }
        similarities[256 + difference] = (uint8_t)(100 * exp(-power));
    }
}

/* A table to be indexed by the other pixel's brightness. */
static inline const uint8_t* similarity_to(uint8_t brightness) {
    return &similarities[256 - brightness];
}

static inline int similarity_at(int x, int y, struct offset offset) {
    return similarity_to(image[y][x])[image[y + offset.y][x + offset.x]];
}

/* A disc of 37 pixels, without its centre. */
#define NEIGHBOURS 36
/* clang-format off */
static const struct offset disc[NEIGHBOURS] = {
                        {-1, -3}, {0, -3}, {1, -3},
              {-2, -2}, {-1, -2}, {0, -2}, {1, -2}, {2, -2},
    {-3, -1}, {-2, -1}, {-1, -1}, {0, -1}, {1, -1}, {2, -1}, {3, -1},
    {-3,  0}, {-2,  0}, {-1,  0},          {1,  0}, {2,  0}, {3,  0},
    {-3,  1}, {-2,  1}, {-1,  1}, {0,  1}, {1,  1}, {2,  1}, {3,  1},
              {-2,  2}, {-1,  2}, {0,  2}, {1,  2}, {2,  2},
                        {-1,  3}, {0,  3}, {1,  3},
};
/* clang-format on */

#define FOR_EACH_NEIGHBOUR(n) _Pragma("GCC unroll 36") for (int n = 0; n < NEIGHBOURS; n++)

/* Points to where the similar neighbours lie. */
static inline struct offset first_moment(int x, int y) {
    struct offset sum = {0, 0};
    FOR_EACH_NEIGHBOUR(n) {
        const int weight = similarity_at(x, y, disc[n]);
        sum.x += weight * disc[n].x;
        sum.y += weight * disc[n].y;
    }
    return sum;
}

static inline void paint_white_square(int x, int y) {
    for (int row = y - 1; row <= y + 1; row++) {
        memset(&image[row][x - 1], 255, 3);
    }
}

/* A rectangle or an ellipse. Most are dark, and some are rough. */
static inline void paint_shape(int largest) {
    const int centre_x = (int)random_below(WIDTH), centre_y = (int)random_below(HEIGHT);
    const int a = 1 + (int)random_below(largest), b = 1 + (int)random_below(largest);
    const bool is_ellipse = random_below(2);
    const uint32_t grey = random_below(random_below(3) ? 70 : 200);
    const uint32_t roughness = random_below(LARGE ? 3 : 4) ? 10 : 56;
    for (int dy = -b; dy <= b; dy++) {
        for (int dx = -a; dx <= a; dx++) {
            const unsigned x = (unsigned)(centre_x + dx), y = (unsigned)(centre_y + dy);
            const bool inside = !is_ellipse || dx * dx * b * b + dy * dy * a * a <= a * a * b * b;
            if (inside && x < WIDTH && y < HEIGHT) {
                image[y][x] = (uint8_t)(grey + random_below(roughness));
            }
        }
    }
}

/* Shapes and two white specks, with about the share of edges and corners that MiBench's
 * photographs have. */
void make_input(void) {
    memset(image, LARGE ? 40 : 60, sizeof image);
    for (int n = 0; n < (LARGE ? 200 : 18); n++) {
        paint_shape(LARGE ? 32 : 60);
    }
    image[HEIGHT / 3][WIDTH / 3] = image[HEIGHT / 2][WIDTH / 2] = 255;
    file_write(&input, image, sizeof image);
}
