#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "devices/cadence_gem_dma.h"
#include "devices/cadence_gem_statistics.h"
#include "devices/ethernet_cable.h"
#include "devices/ethernet_phy.h"

namespace twoworlds {

// Cadence's gigabit Ethernet controller as the Zynq has it, with a PHY at MDIO address 0. It has
// one queue each way, and stores each frame whole before it forwards it.
class CadenceGem : public Peripheral {
  public:
    struct Wiring {
        const Clock& bus_clock;
        const Clock& transmit_clock; // 125, 25 or 2.5 MHz, to suit the link
        unsigned master;
        std::function<bool()> secure; // asked at each burst
        ethernet::Cable* cable;       // null if none is plugged in
    };

    CadenceGem(const sc_core::sc_module_name& name, const Wiring& wiring);

    tlm_utils::simple_initiator_socket<CadenceGem> dma{"dma"};
    sc_core::sc_out<bool> irq{"irq"};

  private:
    using Bytes = ethernet::Bytes;

    enum Interrupt : uint16_t {
        ManagementDone = bit(0),
        Received = bit(1),
        NoReceiveBuffer = bit(2),
        NothingToSend = bit(3),
        SendFailed = bit(6),
        Sent = bit(7),
        Overrun = bit(10),
        BusError = bit(11),
    };
    static constexpr uint32_t kInterrupts = 0x07FF'FFFF;
    static constexpr size_t kPacketBuffer = 4096; // each way

    struct Outgoing {
        uint32_t descriptor; // the frame's first, which takes its status
        uint32_t control;
        Bytes bytes;
    };

    struct Transmitter {
        bool going = false;
        bool restarted = false; // since the last descriptor was asked for
        bool halting = false;
        std::optional<Outgoing> gathering;
        std::optional<Outgoing> waiting; // for the wire
    };

    struct Incoming {
        Bytes bytes;
        uint32_t status;
        size_t stored = 0;
    };

    struct SpecificAddress {
        SpecificAddress(Peripheral* owner, unsigned n);

        Register bottom;
        Register top;
        bool active = false; // from a write of the top to a write of the bottom
    };

    // cadence_gem.cpp: the registers and the PHY.
    void control(uint32_t value);
    void manage_phy(uint32_t value);
    void raise(uint32_t interrupts);
    unsigned megabits() const;
    unsigned burst() const;
    bool looped_back() const { return has_bit(net_ctrl_, 1) || phy_.loops_back(); }
    bool receiving() const { return has_bit(net_ctrl_, 2); }
    void catch_up() override;
    void update() override;
    void on_reset() override;

    // cadence_gem_transmit.cpp
    void start_transmitter();
    void stop_transmitter();
    bool transmit_clock_fits() const;
    void fetch_descriptor();
    void gather(uint32_t buffer, uint32_t control);
    void send_waiting();
    Tick put_on_wire(Bytes frame, bool intact);
    void fail_to_send(bool bus_error);

    // cadence_gem_receive.cpp
    void receive(Bytes frame);
    std::optional<uint32_t> filter(const Bytes& frame) const;
    std::optional<uint32_t> verify_checksums(const Bytes& frame);
    void stop_receiver();
    void find_buffer();
    void store(uint32_t descriptor);
    void lack_buffer();
    void fail_to_store();
    void drop_frame();

    Register net_ctrl_{this, "net_ctrl", 0x00, 0, 0x7'9FFF};
    Register net_cfg_{this, "net_cfg", 0x04, 0x8'0000};
    Register net_status_{this, "net_status", 0x08, 0, kReadOnly};
    Register dma_cfg_{this, "dma_cfg", 0x10, 0x2'0784, 0x1FF'0FDF};
    Register tx_status_{this, "tx_status", 0x14, 0, 0x1F7};
    Register rx_qbar_{this, "rx_qbar", 0x18, 0, ~3U};
    Register tx_qbar_{this, "tx_qbar", 0x1C, 0, ~3U};
    Register rx_status_{this, "rx_status", 0x20, 0, 0xF};
    Register intr_status_{this, "intr_status", 0x24, 0, kInterrupts};
    Register intr_en_{this, "intr_en", 0x28, 0, kInterrupts};
    Register intr_dis_{this, "intr_dis", 0x2C, 0, kInterrupts};
    Register intr_mask_{this, "intr_mask", 0x30, kInterrupts, kReadOnly};
    Register phy_maint_{this, "phy_maint", 0x34};
    Register hash_bot_{this, "hash_bot", 0x80};
    Register hash_top_{this, "hash_top", 0x84};
    std::array<SpecificAddress, 4> addresses_{{{this, 0}, {this, 1}, {this, 2}, {this, 3}}};
    std::array<Register, 4> type_ids_{{{this, "type_id_match1", 0xA8, 0, 0x8000'FFFF},
                                       {this, "type_id_match2", 0xAC, 0, 0x8000'FFFF},
                                       {this, "type_id_match3", 0xB0, 0, 0x8000'FFFF},
                                       {this, "type_id_match4", 0xB4, 0, 0x8000'FFFF}}};
    Register mask_bot_{this, "spec_addr1_mask_bot", 0xC8};
    Register mask_top_{this, "spec_addr1_mask_top", 0xCC, 0, 0xFFFF};
    Register module_id_{this, "module_id", 0xFC, 0x2'0118, kReadOnly};
    gem::Statistics statistics_{this};
    // UG585 omits the first. Its bits say: a 32-bit bus, no PCS, interrupts cleared by a write.
    Register design_cfg1_{this, "design_cfg1", 0x280, 0x0200'0001, kReadOnly};
    Register design_cfg2_{this, "design_cfg2", 0x284, 0x2AB1'3FFF, kReadOnly};
    Register design_cfg5_{this, "design_cfg5", 0x290, 0x002F'2145, kReadOnly};
    std::deque<Register> reserved_;

    const Clock& transmit_clock_;
    ethernet::Cable* cable_;
    ethernet::Phy phy_;
    Tick management_ends_ = kNever;

    gem::Master master_;
    gem::Ring tx_ring_;
    gem::Ring rx_ring_;
    Transmitter transmitter_;
    std::deque<Incoming> incoming_;
    gem::Channel fetcher_{master_, [this] { fail_to_send(true); }};
    gem::Channel sender_{master_, [this] { fail_to_send(true); }};
    gem::Channel storer_{master_, [this] { fail_to_store(); }};
};

} // namespace twoworlds
