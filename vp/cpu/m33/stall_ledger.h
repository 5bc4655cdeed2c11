#pragma once

#include <array>

#include "bus/port.h"
#include "cpu/m33/posture.h"

namespace twoworlds::m33 {

// Says why the pipeline stood still. A slow transfer costs nothing while the pipeline has other
// work, so only the part of it that overlaps a stall is charged to its path.
class StallLedger {
  public:
    void record(Path& path, Tick request, const Path::Transfer& transfer) {
        newest_ = (newest_ + 1) % kEntries;
        entries_[newest_] = {&path, request, transfer};
        last_done_ = transfer.done;
    }

    // Every transfer has one cycle for free, its first.
    void charge(Tick from, Tick to, Tick cycle) const {
        if (last_done_ > from) {
            distribute(from, to, cycle);
        }
    }

    // The transfers that end after `floor`, which are all that can still be charged.
    void save(PostureWriter& out, Tick floor) const {
        unsigned count = 0;
        while (count < kEntries && entries_[(newest_ - count) % kEntries].transfer.done > floor) {
            ++count;
        }
        out.word(count);
        while (count-- > 0) {
            const auto& [path, request, t] = entries_[(newest_ - count) % kEntries];
            out.pointer(path);
            out.word(t.resumed != request ? t.culprit : 0);
            for (const Tick time : {request, t.granted, t.resumed, t.served, t.done}) {
                out.time(time);
            }
        }
    }

    void restore(PostureReader& in) {
        last_done_ = entries_[newest_].transfer.done = 0; // which hides the older ones too
        for (uint64_t count = in.word(); count > 0; --count) {
            Path& path = *in.pointer<Path>();
            const auto culprit = static_cast<unsigned>(in.word());
            const Tick request = in.time();
            record(path, request, {in.time(), in.time(), in.time(), in.time(), culprit});
        }
    }

  private:
    static constexpr unsigned kEntries = 4;

    struct Entry {
        Path* path = nullptr;
        Tick request = 0;
        Path::Transfer transfer{};
    };

    void distribute(Tick from, Tick to, Tick cycle) const {
        const auto overlap = [&](Tick begin, Tick end) {
            begin = std::max(begin, from);
            end = std::min(end, to);
            return end > begin ? end - begin : 0;
        };
        for (unsigned age = 0; age < kEntries; ++age) {
            const auto& [path, request, t] = entries_[(newest_ - age) % kEntries];
            if (t.done <= from) {
                return;
            }
            Path::Stalls& stalls = path->stalls;
            if (t.resumed != request) {
                stalls.contention[t.culprit] += overlap(request + cycle, t.granted + cycle);
                stalls.broken_sequence[t.culprit] += overlap(t.granted + cycle, t.resumed + cycle);
            }
            stalls.wait_states += overlap(t.resumed + cycle, t.served);
            stalls.bridge += overlap(t.served, t.done);
        }
    }

    std::array<Entry, kEntries> entries_{};
    unsigned newest_ = 0;
    Tick last_done_ = 0;
};

} // namespace twoworlds::m33
