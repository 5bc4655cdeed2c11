/* `measure MILLISECONDS NAME [COMMAND]` repeats an operation, or a shell command, for that long.
 *
 * It prints the name, how often it ran, the nanoseconds that took, and by how much each of the
 * VMM's four counts grew meanwhile. One run before that warms the caches. */
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define COUNTS 4

static const char* command;
static int zeros, nowhere;

static void require(int met, const char* what) {
    if (!met) {
        fprintf(stderr, "measure: error in %s\n", what);
        exit(1);
    }
}

/* Each step needs the one before, and the compiler is told nothing of the values. */
#define CHAIN(name, type, holder, operator, first, second)                                         \
    static void name(unsigned times) {                                                             \
        type value = first, other = second;                                                        \
        _Pragma("GCC unroll 10") while (times--) {                                                 \
            __asm__ volatile("" : holder(value), holder(other));                                   \
            value = value operator other;                                                          \
        }                                                                                          \
    }

CHAIN(integer_add, unsigned, "+r", +, 1, 3)
CHAIN(integer_multiply, unsigned, "+r", *, 1, 3)
CHAIN(float_add, float, "+t", +, 1, 3)
CHAIN(float_multiply, float, "+t", *, 1, 1.00001F)
CHAIN(double_divide, double, "+w", /, 1, 1.00001)

static void integer_divide(unsigned times) {
    for (unsigned value = 3; times--;) {
        value = 1000000007U / value;
        __asm__ volatile("" : "+r"(value));
    }
}

static void null_call(unsigned times) {
    while (times--)
        require(getppid() > 0, "getppid");
}

static void read_byte(unsigned times) {
    for (char byte; times--;)
        require(read(zeros, &byte, 1) == 1, "read");
}

static void write_byte(unsigned times) {
    while (times--)
        require(write(nowhere, "", 1) == 1, "write");
}

static void stat_file(unsigned times) {
    for (struct stat status; times--;)
        require(stat("/bin/busybox", &status) == 0, "stat");
}

static void open_file(unsigned times) {
    while (times--)
        require(close(open("/bin/busybox", O_RDONLY)) == 0, "open");
}

static void ignore(int number) { (void)number; }

static void take_signal(unsigned times) {
    signal(SIGUSR1, ignore);
    for (pid_t self = getpid(); times--;)
        require(kill(self, SIGUSR1) == 0, "kill");
}

static void fork_child(unsigned times) {
    while (times--) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        require(child > 0 && wait(NULL) == child, "fork");
    }
}

/* A differential decoder with an adaptive step, followed by a smoothing filter. Any bits are valid
 * input to it, so the recording is noise. */
static void decode_audio(unsigned blocks) {
    enum { SAMPLES = 2048, TAPS = 16 };
    static const uint16_t growth[] = {224, 230, 236, 244, 256, 272, 288, 304}; /* in 256ths */
    static float history[TAPS + SAMPLES];
    static int16_t sound[SAMPLES];
    static uint32_t noise = 1;
    static int level, step = 16;

    while (blocks--) {
        memcpy(history, history + SAMPLES, TAPS * sizeof *history);
        for (int n = 0; n < SAMPLES; n++) {
            noise = noise * 1664525 + 1013904223;
            int size = noise >> 28 & 7, change = (2 * size + 1) * step / 8;
            level += (noise >> 31 ? -change : change) - level / 8;
            step = step * growth[size] / 256;
            step = step < 16 ? 16 : step > 2048 ? 2048 : step;
            history[TAPS + n] = level;
            float sum = 0;
            for (int tap = 1; tap <= TAPS; tap++)
                sum += history[n + tap] * (float)(tap * (TAPS + 1 - tap));
            sound[n] = sum / 1024;
        }
        require(write(nowhere, sound, sizeof sound) == sizeof sound, "write");
    }
}

static void run_command(unsigned times) {
    while (times--)
        require(system(command) == 0, command);
}

/* A batch is long enough for reading the clock not to matter. */
static const struct operation {
    const char* name;
    void (*run)(unsigned times);
    unsigned batch;
} operations[] = {
    {"integer_add", integer_add, 200000},
    {"integer_multiply", integer_multiply, 100000},
    {"integer_divide", integer_divide, 5000},
    {"float_add", float_add, 100000},
    {"float_multiply", float_multiply, 100000},
    {"double_divide", double_divide, 10000},
    {"null", null_call, 1000},
    {"read", read_byte, 1000},
    {"write", write_byte, 1000},
    {"stat", stat_file, 200},
    {"open_close", open_file, 100},
    {"signal", take_signal, 100},
    {"fork", fork_child, 2},
    {"audio", decode_audio, 2},
};

static struct operation find(const char* name) {
    for (size_t n = 0; n < sizeof operations / sizeof *operations; n++)
        if (strcmp(name, operations[n].name) == 0)
            return operations[n];
    require(command != NULL, name);
    return (struct operation){name, run_command, 1};
}

static uint64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Native Linux has none, and leaves them as they are. */
static void read_counts(uint32_t counts[COUNTS]) {
    FILE* file = fopen("/proc/nizza", "r");
    if (file) {
        for (int n = 0; n < COUNTS; n++)
            require(fscanf(file, "%u", &counts[n]) == 1, "/proc/nizza");
        fclose(file);
    }
}

int main(int count, char** arguments) {
    require(count == 3 || count == 4, "the arguments: MILLISECONDS NAME [COMMAND]");
    uint64_t window = strtoull(arguments[1], NULL, 10) * 1000000, runs = 0, took = 0;
    uint32_t before[COUNTS] = {0}, after[COUNTS] = {0};
    command = arguments[3];
    zeros = open("/dev/zero", O_RDONLY);
    nowhere = open("/dev/null", O_WRONLY);
    struct operation operation = find(arguments[2]);

    operation.run(operation.batch);
    read_counts(before);
    for (uint64_t start = nanoseconds(); took < window; took = nanoseconds() - start) {
        operation.run(operation.batch);
        runs += operation.batch;
    }
    read_counts(after);
    after[0] -= after[0] ? COUNTS : 0; /* reading them takes exits too */

    printf("%s %llu %llu", operation.name, runs, took);
    for (int n = 0; n < COUNTS; n++)
        printf(" %u", after[n] - before[n]);
    printf("\n");
    return 0;
}
