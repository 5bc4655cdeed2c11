// Tests run outside any SystemC process: they call a model's sockets, and step the kernel between
// calls.
#pragma once

#include <deque>
#include <gtest/gtest.h>
#include <random>
#include <tlm_utils/simple_initiator_socket.h>

#include "base/kernel.h"
#include "devices/peripheral.h"

namespace twoworlds {

inline void settle() {
    while (sc_core::sc_pending_activity_at_current_time()) {
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
    }
}

inline bool nothing_scheduled() { return !sc_core::sc_pending_activity(); }

// An initiator that remembers what its last transaction brought back.
class Probe : public sc_core::sc_module {
  public:
    using Range = std::pair<uint64_t, uint64_t>;

    explicit Probe(const sc_core::sc_module_name& name) : sc_module(name) {
        socket.register_invalidate_direct_mem_ptr(this, &Probe::invalidate);
    }

    uint32_t read(uint64_t address, unsigned length = 4) {
        uint32_t value = byte_mask(length) & 0xDEAD'BEEF;
        send(tlm::TLM_READ_COMMAND, address, &value, length);
        return value;
    }

    void write(uint64_t address, uint32_t value, unsigned length = 4) {
        send(tlm::TLM_WRITE_COMMAND, address, &value, length);
    }

    void send(tlm::tlm_command command, uint64_t address, void* data, unsigned length) {
        Transaction transaction(command, address, data, length, sideband);
        send(transaction);
    }

    void send(Transaction& transaction) {
        sc_core::sc_time annotated;
        socket->b_transport(transaction.payload, annotated);
        EXPECT_TRUE(transaction.payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE);
        status = transaction.payload.get_response_status();
        reply = transaction.sideband;
        delay = annotated.value();
        settle();
    }

    unsigned debug(tlm::tlm_command command, uint64_t address, void* data, unsigned length) {
        Transaction transaction(command, address, data, length, sideband);
        return socket->transport_dbg(transaction.payload);
    }

    uint32_t peek(uint64_t address, unsigned length = 4) {
        uint32_t value = 0;
        EXPECT_EQ(debug(tlm::TLM_READ_COMMAND, address, &value, length), length);
        return value;
    }

    bool request_dmi(uint64_t address) {
        Transaction transaction(tlm::TLM_READ_COMMAND, address, nullptr, 0, sideband);
        dmi.init();
        return socket->get_direct_mem_ptr(transaction.payload, dmi);
    }

    Range dmi_range() const { return {dmi.get_start_address(), dmi.get_end_address()}; }
    bool ok() const { return status == tlm::TLM_OK_RESPONSE; }

    tlm_utils::simple_initiator_socket<Probe> socket{"socket"};
    Sideband sideband;
    Sideband reply;
    tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE;
    Tick delay = 0;
    tlm::tlm_dmi dmi;
    std::vector<Range> invalidated;

  private:
    void invalidate(sc_dt::uint64 start, sc_dt::uint64 end) {
        invalidated.emplace_back(start, end);
    }
};

// A fresh kernel and a 50 MHz clock.
class Bench : public testing::Test {
  protected:
    void SetUp() override {
        sc_core::sc_start(sc_core::SC_ZERO_TIME);
        settle();
    }

    void run(uint64_t cycles) {
        sc_core::sc_start(to_sc_time(cycles * clock.period()));
        settle();
    }

    // Checks that `line` rises by itself, in that very cycle.
    testing::AssertionResult rises_after(const sc_core::sc_out<bool>& line, uint64_t cycles) {
        if (cycles > 1) {
            run(cycles - 1);
        }
        if (line.read()) {
            return testing::AssertionFailure() << line.name() << " is early";
        }
        run(1);
        return testing::AssertionResult(line.read()) << line.name() << " is late";
    }

    Kernel kernel;
    Kernel::Scope scope{kernel};
    Clock clock{50'000'000};
};

// A peripheral with `bus` on its registers, and a signal on each of its pins.
class DeviceBench : public Bench {
  protected:
    void attach(Peripheral& device) {
        device_ = &device;
        bus.socket.bind(device.socket);
        wire_up(device);
    }

    void wire_up(sc_core::sc_module& module) {
        for (sc_core::sc_object* child : module.get_child_objects()) {
            if (auto* output = dynamic_cast<sc_core::sc_out<bool>*>(child)) {
                output->bind(wires_.emplace_back());
            } else if (auto* input = dynamic_cast<sc_core::sc_in<bool>*>(child)) {
                input->bind(wires_.emplace_back());
            }
        }
    }

    static void drive(sc_core::sc_in<bool>& input, bool level) {
        dynamic_cast<sc_core::sc_signal<bool>&>(*input.get_interface()).write(level);
        settle();
    }

    void reset() {
        device_->reset();
        settle();
    }

    // Peripheral ID 0 to 2, first byte highest.
    uint32_t part_number() {
        return bus.read(0xFE0) << 16 | bus.read(0xFE4) << 8 | bus.read(0xFE8);
    }

    // Whatever is written, the device answers, shows a debugger what it shows the bus, keeps the
    // kernel quiet, and comes out of a reset as new.
    void check_random_traffic() {
        constexpr uint64_t kMostDeltas = 100;
        const auto pristine = device_->registers();
        const std::vector<uint32_t> offsets = modelled_offsets();
        ASSERT_FALSE(offsets.empty());
        std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
        for (unsigned step = 0; step < 3000 && !HasFailure(); ++step) {
            const uint64_t deltas = sc_core::sc_delta_count();
            const unsigned length = random() % 4 != 0 ? 4 : 1 + random() % 2;
            const uint32_t lane = random() % 4 / length * length;
            const uint32_t address = offsets[random() % offsets.size()] + lane;
            if (random() % 4 != 0) {
                const unsigned shift = random() % 32; // small counts are the busy ones
                bus.write(address, random() >> shift, length);
            } else {
                const uint32_t seen = bus.peek(address, length);
                EXPECT_EQ(bus.read(address, length), seen) << "at step " << step;
            }
            EXPECT_TRUE(bus.ok()) << "at step " << step;
            run(1 + random() % (step % 16 == 0 ? 1'000'000 : 50));
            EXPECT_LT(sc_core::sc_delta_count() - deltas, kMostDeltas) << "at step " << step;
            if (step % 200 == 199) { // so that no lock shields the rest for long
                reset();
                EXPECT_EQ(device_->registers(), pristine) << "at step " << step;
                EXPECT_TRUE(nothing_scheduled()) << "at step " << step;
            }
        }
    }

    Probe bus{"bus"};

  private:
    std::vector<uint32_t> modelled_offsets() {
        std::vector<uint32_t> offsets;
        for (uint32_t offset = 0; offset < 0xFD0; offset += 4) {
            bus.read(offset);
            if (bus.reply.unmodelled == nullptr) {
                offsets.push_back(offset);
            }
        }
        return offsets;
    }

    Peripheral* device_ = nullptr;
    std::deque<sc_core::sc_signal<bool>> wires_;
};

} // namespace twoworlds
