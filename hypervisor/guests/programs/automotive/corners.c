/* Finds the pixels whose similar neighbours fill less than half of the disc, on one side. */
#include "susan.h"

#define AREA_LIMIT 1850
#define MARGIN 5
#define MOST_CORNERS 15000

static struct {
    int32_t response;
    struct offset inwards;
} candidates[HEIGHT][WIDTH];

struct corner {
    int32_t x, y, response, brightness;
    struct offset inwards;
} corners[MOST_CORNERS];
uint32_t corner_count;

/* Or AREA_LIMIT, if it is no less. */
static int area_around(int x, int y) {
    int area = 100;
    FOR_EACH_NEIGHBOUR(n) {
        area += similarity_at(x, y, disc[n]);
        if (n + 1 >= NEIGHBOURS / 2 && area >= AREA_LIMIT) {
            return AREA_LIMIT;
        }
    }
    return area;
}

static bool is_solid_towards(int x, int y, struct offset way) {
    const float longer = (float)(abs(way.x) > abs(way.y) ? abs(way.x) : abs(way.y));
    int total = 0;
    for (int step = 1; step <= 3; step++) {
        const struct offset nearest = {(int)lroundf((float)(step * way.x) / longer),
                                       (int)lroundf((float)(step * way.y) / longer)};
        total += similarity_at(x, y, nearest);
    }
    return total > 290;
}

static void examine(int x, int y) {
    const int area = area_around(x, y);
    if (area < AREA_LIMIT) {
        const struct offset way = first_moment(x, y);
        if (way.x * way.x + way.y * way.y > area * area / 2 && is_solid_towards(x, y, way)) {
            candidates[y][x].response = AREA_LIMIT - area;
            candidates[y][x].inwards = way;
        }
    }
}

/* Of equals, the first wins. */
static bool is_strongest(int x, int y) {
    const int32_t own = candidates[y][x].response;
    for (int dy = -3; dy <= 3; dy++) {
        for (int dx = -3; dx <= 3; dx++) {
            const int32_t other = candidates[y + dy][x + dx].response;
            if (other > own || (other == own && dy * WIDTH + dx < 0)) {
                return false;
            }
        }
    }
    return true;
}

void run_program(void) {
    read_image(6);
    FOR_EACH_PIXEL(x, y, MARGIN) {
        candidates[y][x].response = 0;
        examine(x, y);
    }
    corner_count = 0;
    FOR_EACH_PIXEL(x, y, MARGIN) {
        const int32_t response = candidates[y][x].response;
        if (response > 0 && is_strongest(x, y) && corner_count < MOST_CORNERS) {
            corners[corner_count++] =
                (struct corner){x, y, response, image[y][x], candidates[y][x].inwards};
        }
    }
    for (uint32_t n = 0; n < corner_count; n++) {
        paint_white_square(corners[n].x, corners[n].y);
        image[corners[n].y][corners[n].x] = 0;
    }
    file_write(&output, image, sizeof image);
}
