#pragma once

#include "base/parameters.h"

namespace twoworlds::m33 {

// The pipeline's costs in cycles. The board file says what each means and where it comes from.
struct Timing {
    explicit Timing(const Parameters& p)
        : prefetch_words(p.word("prefetch_words")), branch(p.word("branch")),
          direct_branch(p.word("direct_branch")), load_branch(p.word("load_branch")),
          code_bus_data(p.word("code_bus_data")), divide_min(p.word("divide_min")),
          divide_max(p.word("divide_max")), float_divide(p.word("float_divide")),
          float_accumulate(p.word("float_accumulate")),
          special_register(p.word("special_register")), exception_entry(p.word("exception_entry")),
          tail_chain(p.word("tail_chain")) {}

    unsigned prefetch_words;
    unsigned branch;
    unsigned direct_branch;
    unsigned load_branch;
    unsigned code_bus_data;
    unsigned divide_min;
    unsigned divide_max;
    unsigned float_divide;
    unsigned float_accumulate;
    unsigned special_register;
    unsigned exception_entry;
    unsigned tail_chain;
};

// From the request for a word without wait states to the issue of its first instruction.
constexpr unsigned kFetchLatency = 2;

} // namespace twoworlds::m33
