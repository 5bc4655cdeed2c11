// An image's list of cases, in the form that case_images.py reads.
#pragma once

typedef void (*Code)(void);

struct Case {
    const char* name;
    Code run;
};

// The tests read `expected` from the source, so that the firmware cannot merely echo it.
#define CASE(name, expected)                                                                       \
    static void name(void);                                                                        \
    __attribute__((section(".cases"), used)) static const struct Case name##_case = {#name, name}; \
    static void name(void)

#define KEPT __attribute__((section(".kept"))) // through resets; a test can preset it
