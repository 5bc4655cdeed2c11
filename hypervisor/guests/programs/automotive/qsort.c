/* Parses lines into records, sorts them with the C library, and prints them. The small program
 * sorts words, last first. The large one sorts vectors, shortest first. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"

#if LARGE
#define RECORDS 50000

struct record {
    int x, y, z;
    double length;
};

void make_input(void) {
    for (int n = 0; n < 3 * RECORDS; n++) {
        file_print(&input, "%d%c", (int)random_below(1U << 31), n % 3 == 2 ? '\n' : '\t');
    }
}

static bool parse(const char* line, struct record* to) {
    if (sscanf(line, "%d %d %d", &to->x, &to->y, &to->z) != 3) {
        return false;
    }
    const double x = to->x, y = to->y, z = to->z;
    to->length = sqrt(x * x + y * y + z * z);
    return true;
}

static int order(const struct record* a, const struct record* b) {
    return (a->length > b->length) - (a->length < b->length);
}

static void show(const struct record* record) {
    file_print(&output, "%d %d %d\n", record->x, record->y, record->z);
}
#else
#define RECORDS 10000
#define TEXT_WORDS 681
#define VOCABULARY 345
#define LONGEST_WORD 12

struct record {
    char word[128];
};

/* A short text, repeated. As in English, a few short words make up much of it. */
void make_input(void) {
    static char words[VOCABULARY][LONGEST_WORD + 1];
    static uint16_t text[TEXT_WORDS];
    for (uint32_t rank = 0; rank < VOCABULARY; rank++) {
        const uint32_t spread = rank < 40 ? 3 : 1 + random_below(LONGEST_WORD - 1);
        const uint32_t length = 2 + random_below(spread) + (rank >= 40 && spread < 8);
        for (uint32_t n = 0; n < length; n++) {
            words[rank][n] = (char)('a' + random_below(26));
        }
    }
    for (uint32_t n = 0; n < TEXT_WORDS; n++) {
        const double by_zipfs_law = pow(VOCABULARY, random_below(1000) / 1000.0) - 1;
        const uint32_t place = random_below(n + 1);
        text[n] = text[place];
        text[place] = (uint16_t)(n < VOCABULARY ? n : by_zipfs_law);
    }
    for (int n = 0; n < RECORDS; n++) {
        file_print(&input, "%s\n", words[text[n % TEXT_WORDS]]);
    }
}

static bool parse(const char* line, struct record* to) {
    return sscanf(line, "%127s", to->word) == 1;
}

static int order(const struct record* a, const struct record* b) {
    return strcmp(b->word, a->word);
}

static void show(const struct record* record) { file_print(&output, "%s\n", record->word); }
#endif

static int compare(const void* a, const void* b) { return order(a, b); }

void run_program(void) {
    static struct record records[RECORDS];
    char line[128];
    size_t count = 0;
    while (count < RECORDS && file_read_line(&input, line, sizeof line) &&
           parse(line, &records[count])) {
        count++;
    }
    qsort(records, count, sizeof *records, compare);
    for (size_t n = 0; n < count; n++) {
        show(&records[n]);
    }
}
