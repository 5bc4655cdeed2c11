#pragma once

#include "base/parameters.h"
#include "bus/port.h"

namespace twoworlds {

// A memory or a bus, from its table in a board file.
inline Slave timed_slave(const std::string& name, const Parameters& timing, Port& port,
                         const Clock& clock) {
    Slave slave{name, &port, &clock, timing.word("cycles")};
    slave.latency_cycles = timing.word("latency_cycles");
    slave.words_at_once = timing.word("words_at_once");
    if (timing.has("row")) {
        slave.row_bytes = timing.word("row");
        slave.seek_cycles = timing.word("row_cycles");
    }
    return slave;
}

} // namespace twoworlds
