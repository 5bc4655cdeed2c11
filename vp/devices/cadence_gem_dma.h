#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "base/alarm.h"
#include "bus/sideband.h"
#include "devices/ethernet_frame.h"

namespace twoworlds::gem {

// The controller's AHB master interface.
struct Master {
    tlm::tlm_initiator_socket<>& socket;
    const Clock& clock;
    unsigned id;
    std::function<bool()> secure;
};

// Does one job at a time, and each job names what follows it. Every burst takes time and returns to
// the kernel, so no ring of descriptors can hold the host.
class Channel {
  public:
    using Next = std::function<void()>;

    Channel(const Master& master, Next on_error)
        : master_(master), on_error_(std::move(on_error)) {}

    void read(uint32_t address, size_t length, unsigned burst, Next next) {
        start({tlm::TLM_READ_COMMAND, address, ethernet::Bytes(length), burst, std::move(next)});
    }

    void write(uint32_t address, ethernet::Bytes data, unsigned burst, Next next) {
        start({tlm::TLM_WRITE_COMMAND, address, std::move(data), burst, std::move(next)});
    }

    // A descriptor moves whole, so that nobody sees half of one.
    void read_descriptor(uint32_t address, Next next) { read(address, 8, 8, std::move(next)); }

    void write_words(uint32_t address, std::initializer_list<uint32_t> words, Next next) {
        ethernet::Bytes data(4 * words.size());
        std::memcpy(data.data(), words.begin(), data.size());
        write(address, std::move(data), 8, std::move(next));
    }

    void wait_until(Tick time, Next next) {
        start({tlm::TLM_IGNORE_COMMAND, 0, {}, 0, std::move(next)}, time);
    }

    void cancel() {
        ++serial_;
        job_ = {};
        alarm_.cancel();
    }

    bool busy() const { return job_.next != nullptr; }

    // These two give what the last job read.
    const ethernet::Bytes& data() const { return job_.data; }
    uint32_t word(unsigned n) const {
        uint32_t value = 0;
        std::memcpy(&value, &job_.data.at(4 * n), 4);
        return value;
    }

    static constexpr unsigned kLongestBurst = 64;

  private:
    struct Job {
        tlm::tlm_command command = tlm::TLM_IGNORE_COMMAND;
        uint32_t address = 0;
        ethernet::Bytes data;
        unsigned burst = 0; // in bytes
        Next next;
        size_t moved = 0;
    };

    void start(Job job, Tick time = 0) {
        cancel();
        job_ = std::move(job);
        alarm_.set(time);
    }

    // A job's first burst follows the end of the last job with nothing in between.
    void step() {
        if (busy() && job_.moved == job_.data.size()) {
            std::exchange(job_.next, nullptr)();
        }
        if (busy() && job_.moved < job_.data.size()) {
            alarm_.cancel();
            move_burst();
        }
    }

    void move_burst() {
        const uint32_t address = job_.address + job_.moved;
        const size_t length =
            std::min<size_t>(job_.data.size() - job_.moved, job_.burst - address % 4);
        // A copy, because a write to the controller's own registers or its reset ends the job.
        std::array<uint8_t, kLongestBurst> bytes{};
        std::memcpy(bytes.data(), &job_.data[job_.moved], length);
        Sideband sideband;
        sideband.secure = master_.secure();
        sideband.master = master_.id;
        Transaction burst(job_.command, address, bytes.data(), length, sideband);
        sc_core::sc_time delay;
        const uint64_t serial = serial_;
        master_.socket->b_transport(burst.payload, delay);
        if (serial != serial_) {
            return;
        }
        // A write's beats overlap its way to memory. A read's can only follow the answer.
        const Tick beats = (address % 4 + length + 3) / 4 * master_.clock.period();
        const Tick answer = delay.value();
        const Tick done =
            kernel_time() + (burst.payload.is_write() ? std::max(beats, answer) : beats + answer);
        if (!burst.payload.is_response_ok()) {
            wait_until(done, on_error_);
            return;
        }
        std::memcpy(&job_.data[job_.moved], bytes.data(), length);
        job_.moved += length;
        alarm_.set(done);
    }

    const Master& master_;
    Next on_error_;
    Job job_;
    uint64_t serial_ = 0;
    Alarm alarm_{[this] { step(); }};
};

// A place in a ring of descriptors.
struct Ring {
    void advance(bool wrap) { current = wrap ? base : current + 8; }

    uint32_t base = 0;
    uint32_t current = 0;
};

} // namespace twoworlds::gem
