#include "cpu/a53/config.h"

namespace twoworlds::a53 {

Config read_config(const Parameters& board, bool timed) {
    Config config{};
    config.timed = timed;
    config.midr = board.word("a53.midr");
    config.quantum = board.number("a53.quantum");
    Parameters t = board.table("pipeline");
    const auto cycles = [&](const char* name) { return timed ? t.word(name) : 0; };
    config.pipeline = {cycles("load"),         cycles("shifted"),       cycles("multiply"),
                       cycles("divide"),       cycles("float_add"),     cycles("float_multiply"),
                       cycles("float_divide"), cycles("double_divide"), cycles("neon"),
                       cycles("taken_branch"), cycles("mispredict"),    cycles("exception"),
                       cycles("system_read"),  cycles("system_write"),  cycles("barrier"),
                       cycles("unaligned")};
    t = board.table("predictor");
    config.predictor = {t.word("targets"), t.word("counters"), t.word("returns")};
    t = board.table("tlb");
    config.tlb = {t.word("micro"),      t.word("main"),       t.word("ways"),
                  t.word("walk_cache"), cycles("micro_miss"), cycles("walk")};
    t = board.table("l1");
    config.l1 = {t.word("instruction.size"),
                 t.word("instruction.ways"),
                 t.word("data.size"),
                 t.word("data.ways"),
                 t.word("store_buffer"),
                 t.word("prefetch"),
                 cycles("snoop"),
                 cycles("maintenance")};
    t = board.table("l2");
    config.l2 = {t.word("size"), t.word("ways"), cycles("hit"), cycles("miss"),
                 cycles("maintenance")};
    return config;
}

} // namespace twoworlds::a53
