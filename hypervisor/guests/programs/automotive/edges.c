/* Marks the pixels that have the fewest similar neighbours across an edge, and thins the marks
 * into lines. */
#include "susan.h"

#define AREA_LIMIT 2650
#define MARGIN 4

/* Thinning marks only pixels that have no flag yet, so it must come to an end. */
enum { MARKED = 1, FOUND = 2, ADDED = 4 };

static int32_t responses[HEIGHT][WIDTH];
uint8_t marks[HEIGHT][WIDTH];

static int response_of(int x, int y) {
    int area = 100;
    FOR_EACH_NEIGHBOUR(n) { area += similarity_at(x, y, disc[n]); }
    return area < AREA_LIMIT ? AREA_LIMIT - area : 0;
}

static struct offset nearest_direction(int sideways, int upright, bool falling) {
    return 2 * upright < sideways   ? (struct offset){1, 0}
           : upright > 2 * sideways ? (struct offset){0, 1}
                                    : (struct offset){falling ? 1 : -1, 1};
}

/* Beside a step, the similar pixels lie to one side. On a thin line they stretch along it. */
static struct offset across_edge(int x, int y) {
    const int area = AREA_LIMIT - responses[y][x];
    if (area > 600) {
        const struct offset way = first_moment(x, y);
        if (10 * sqrt(way.x * way.x + way.y * way.y) > 9 * area) {
            return nearest_direction(abs(way.x), abs(way.y), way.x * way.y > 0);
        }
    }
    int xx = 0, yy = 0, xy = 0;
    FOR_EACH_NEIGHBOUR(n) {
        const int weight = similarity_at(x, y, disc[n]);
        xx += weight * disc[n].x * disc[n].x;
        yy += weight * disc[n].y * disc[n].y;
        xy += weight * disc[n].x * disc[n].y;
    }
    return nearest_direction(yy, xx, xy < 0);
}

/* Of equals, the last wins. */
static bool is_ridge(int x, int y, struct offset across) {
    for (int step = 1; step <= 2; step++) {
        const int dx = step * across.x, dy = step * across.y;
        if (responses[y][x] <= responses[y + dy][x + dx] ||
            responses[y][x] < responses[y - dy][x - dx]) {
            return false;
        }
    }
    return true;
}

/* Clockwise. The odd ones are diagonal. */
static const struct offset ring[8] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                      {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

/* Bit n stands for ring[n]. */
static unsigned marked_around(int x, int y) {
    unsigned around = 0;
    for (int n = 0; n < 8; n++) {
        around |= (marks[y + ring[n].y][x + ring[n].x] & MARKED) << n;
    }
    return around;
}

static unsigned turned(unsigned around, int steps) {
    return (around >> steps | around << (8 - steps)) & 0xFF;
}

/* Whether the marks around a pixel touch each other without it, and leave it open on a side. */
static bool is_needless(unsigned around) {
    const unsigned open_sides = ~around & 0x55;
    const unsigned group_starts = open_sides & (turned(around, 1) | turned(around, 2));
    return group_starts != 0 && (group_starts & (group_starts - 1)) == 0;
}

static bool can_add(int x, int y) {
    return x >= MARGIN && x < WIDTH - MARGIN && y >= MARGIN && y < HEIGHT - MARGIN && !marks[y][x];
}

static bool extend_line(int x, int y, int behind) {
    uint8_t* best = NULL;
    int32_t strongest = 0;
    for (int n = behind + 3; n <= behind + 5; n++) {
        const int next_x = x + ring[n % 8].x, next_y = y + ring[n % 8].y;
        if (marks[next_y][next_x]) {
            return false; /* it has been extended before */
        }
        if (responses[next_y][next_x] > strongest && can_add(next_x, next_y)) {
            strongest = responses[next_y][next_x];
            best = &marks[next_y][next_x];
        }
    }
    if (best) {
        *best = MARKED | ADDED;
    }
    return best != NULL;
}

/* Returns how far away a pixel can have gained or lost a neighbour. */
static int thin_at(int x, int y) {
    const unsigned around = marked_around(x, y);
    for (int n = 0; n < 8; n++) {
        if (around == 1U << n) {
            return extend_line(x, y, n) ? 2 : 0;
        }
    }
    for (int side = 0; side < 8; side += 2) {
        const bool is_kink = turned(around, side) == 0x82;
        if (is_kink && can_add(x + ring[side].x, y + ring[side].y)) {
            marks[y + ring[side].y][x + ring[side].x] = MARKED | ADDED;
            marks[y][x] &= ~MARKED;
            return 2;
        }
    }
    if (around == 0 || is_needless(around)) {
        marks[y][x] &= ~MARKED;
        return around != 0;
    }
    return 0;
}

/* To just before the first mark within reach, if the scan has passed it. */
static void step_back(int* x, int* y, int reach) {
    for (int dy = -reach; reach > 0 && dy <= 0; dy++) {
        for (int dx = -reach; dx <= (dy < 0 ? reach : 0); dx++) {
            if (marks[*y + dy][*x + dx] & MARKED) {
                *x += dx - 1;
                *y += dy;
                return;
            }
        }
    }
}

static void thin(void) {
    FOR_EACH_PIXEL(x, y, MARGIN) {
        if (marks[y][x] & MARKED) {
            step_back(&x, &y, thin_at(x, y));
        }
    }
}

void run_program(void) {
    read_image(6);
    FOR_EACH_PIXEL(x, y, MARGIN - 1) { responses[y][x] = response_of(x, y); }
    FOR_EACH_PIXEL(x, y, MARGIN) {
        marks[y][x] = responses[y][x] > 0 && is_ridge(x, y, across_edge(x, y)) ? MARKED | FOUND : 0;
    }
    thin();
    FOR_EACH_PIXEL(x, y, MARGIN) {
        if (marks[y][x] & MARKED) {
            paint_white_square(x, y);
        }
    }
    FOR_EACH_PIXEL(x, y, MARGIN) {
        if (marks[y][x] & MARKED) {
            image[y][x] = 0;
        }
    }
    file_write(&output, image, sizeof image);
}
