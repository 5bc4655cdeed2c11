#pragma once

#include <vector>

#include "cpu/m33/windows.h"
#include "cpu/unicorn/engine.h"

namespace twoworlds::m33 {

// The lines that generated code may use with no call. Each mode has a table for each path, so a
// hit also proves how long the access takes.
class Shortcuts {
  public:
    // A table in which all is closed.
    const EngineShortcut* none() { return table(nullptr, nullptr, false); }

    EngineShortcut* table(const Windows::Table* mode, const Path* path, bool code_bus) {
        for (Table& table : tables_) {
            if (table.mode == mode && table.path == path && table.code_bus == code_bus) {
                return table.lines.data();
            }
        }
        tables_.push_back({mode, path, code_bus, {ENGINE_SHORTCUTS, kClosed}});
        return tables_.back().lines.data();
    }

    void open(const EngineShortcut* table, Access access, uint32_t line, const uint8_t* bytes) {
        auto& entry = const_cast<EngineShortcut&>(table[line / ENGINE_LINE % ENGINE_SHORTCUTS]);
        const bool write = access == Access::Write;
        uint64_t& tag = write ? entry.write : entry.read;
        uint64_t& other = write ? entry.read : entry.write;
        if (tag == ENGINE_CLOSED) {
            (write ? writable_ : readable_).push_back(&tag);
        }
        tag = line;
        other = other == line || other == ENGINE_CLOSED ? other : kDisplaced;
        entry.to_host = reinterpret_cast<uintptr_t>(bytes) - line;
    }

    void close_writes() { close(writable_); }
    void close_reads() { close(readable_); }

  private:
    static constexpr EngineShortcut kClosed{ENGINE_CLOSED, ENGINE_CLOSED, 0, 0};
    static constexpr uint64_t kDisplaced = ENGINE_CLOSED + ENGINE_LINE; // closed, but listed

    struct Table {
        const Windows::Table* mode;
        const Path* path;
        bool code_bus;
        std::vector<EngineShortcut> lines;
    };

    static void close(std::vector<uint64_t*>& tags) {
        for (uint64_t* tag : tags) {
            *tag = ENGINE_CLOSED;
        }
        tags.clear();
    }

    std::vector<Table> tables_;
    std::vector<uint64_t*> readable_;
    std::vector<uint64_t*> writable_;
};

} // namespace twoworlds::m33
