/* Averages each pixel with those that are near it and about as bright, which keeps edges sharp. */
#include "susan.h"

#define RADIUS 7
#define SIDE (2 * RADIUS + 1)

static uint8_t framed[HEIGHT + 2 * RADIUS][WIDTH + 2 * RADIUS];
static uint8_t nearness[SIDE][SIDE];

static int mirrored(int n, int size) { return n < 0 ? -1 - n : n >= size ? 2 * size - 1 - n : n; }

static void frame_image(void) {
    FOR_EACH_PIXEL(x, y, -RADIUS) {
        framed[y + RADIUS][x + RADIUS] = image[mirrored(y, HEIGHT)][mirrored(x, WIDTH)];
    }
}

static void tabulate_nearness(void) {
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            nearness[dy + RADIUS][dx + RADIUS] = (uint8_t)(100 * exp(-(dx * dx + dy * dy) / 16.0));
        }
    }
}

static int darker_first(const void* a, const void* b) {
    return *(const uint8_t*)a - *(const uint8_t*)b;
}

static int median_around(int x, int y) {
    uint8_t around[8] = {0};
    size_t count = 0;
    for (int n = 0; n < 9; n++) {
        if (n != 4) {
            around[count++] = framed[y + RADIUS - 1 + n / 3][x + RADIUS - 1 + n % 3];
        }
    }
    qsort(around, count, 1, darker_first);
    return (around[3] + around[4]) / 2;
}

static int smoothed(int x, int y) {
    const uint8_t centre = framed[y + RADIUS][x + RADIUS];
    const uint8_t* const similarity = similarity_to(centre);
    int weights = 0, total = 0;
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            const uint8_t brightness = framed[y + row][x + column];
            const int weight = nearness[row][column] * similarity[brightness];
            weights += weight;
            total += weight * brightness;
        }
    }
    const int own = nearness[RADIUS][RADIUS] * similarity[centre];
    return weights == own ? median_around(x, y) : (total - own * centre) / (weights - own);
}

void run_program(void) {
    read_image(2);
    frame_image();
    tabulate_nearness();
    FOR_EACH_PIXEL(x, y, 0) { image[y][x] = (uint8_t)smoothed(x, y); }
    file_write(&output, image, sizeof image);
}
