#include "cpu/a9/config.h"

namespace twoworlds::a9 {

Config read_config(const Parameters& board, bool timed) {
    Config config{};
    config.timed = timed;
    config.midr = board.word("a9.midr");
    config.peripheral_base = board.word("a9.peripheral_base");
    config.quantum = board.number("a9.quantum");
    Parameters t = board.table("pipeline");
    config.pipeline = {t.word("issue_queue"),  t.word("window"),        t.word("load"),
                       t.word("multiply"),     t.word("float_add"),     t.word("float_multiply"),
                       t.word("float_divide"), t.word("double_divide"), t.word("neon"),
                       t.word("mispredict"),   t.word("exception"),     t.word("system_register"),
                       t.word("barrier"),      t.word("unaligned")};
    t = board.table("predictor");
    config.predictor = {t.word("targets"), t.word("counters"), t.word("returns")};
    t = board.table("tlb");
    config.tlb = {t.word("micro"), t.word("main"), t.word("ways"), t.word("micro_miss"),
                  t.word("walk")};
    t = board.table("l1");
    config.l1 = {t.word("instruction.size"),
                 t.word("instruction.ways"),
                 t.word("data.size"),
                 t.word("data.ways"),
                 t.word("misses"),
                 t.word("store_buffer"),
                 t.word("snoop"),
                 t.word("maintenance")};
    t = board.table("l2");
    config.l2 = {t.word("size"), t.word("ways"),        t.word("hit"),       t.word("miss"),
                 t.word("line"), t.word("maintenance"), t.word("write_back")};
    return config;
}

} // namespace twoworlds::a9
