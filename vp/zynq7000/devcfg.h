#pragma once

#include <deque>
#include <tlm_utils/simple_initiator_socket.h>

#include "devices/peripheral.h"
#include "zynq7000/boot_image.h"
#include "zynq7000/devcfg_fpga.h"
#include "zynq7000/efuse.h"

namespace twoworlds::zynq7000 {

// The device configuration interface: the state of secure boot, and the DMA engine that feeds the
// FPGA's configuration port (PCAP). reset() is a system reset, which the locks outlast.
class Devcfg : public Peripheral {
  public:
    static constexpr unsigned kMaster = 3;

    // `pcap_clock` is the SLCR's; the port itself runs at half its rate.
    Devcfg(const sc_core::sc_module_name& name, const Secrets& secrets, Clock& pcap_clock);

    // Sees memory and devices as every master but the CPUs does.
    tlm_utils::simple_initiator_socket<Devcfg> dma{"dma"};
    sc_core::sc_out<bool> irq{"irq"};

    // Hears of the cores' DBGEN and SPIDEN whenever they may have changed.
    std::function<void(bool enabled, bool secure)> on_debug_enables = [](bool, bool) {};

    // The rest is for the BootROM.

    // Chooses the key and locks the choice. False if an earlier boot has locked another.
    bool select_key(KeySource source);
    // Null while the AES engine is off.
    const Key* key() const;
    uint32_t multiboot() const { return multiboot_; }
    void set_multiboot(uint32_t index) { multiboot_.value = multiboot_.reset = index; }
    bool locked_down() const { return has_bit(status_, SECURE_RST); }
    void lock_down(const std::string& reason);
    std::function<void(const std::string& reason)> on_lockdown;

  private:
    enum ControlBit : uint8_t {
        DBGEN = 3,
        SPIDEN = 5,
        SEC_EN = 7,
        SEU_EN = 8,
        AES_FUSE = 12,
        MULTIBOOT_EN = 24,
        QUARTER_RATE = 25,
        PCAP_MODE = 26,
        PCAP_PR = 27,
        PROG_B = 30,
        FORCE_RST = 31,
    };
    enum Interrupt : uint8_t {
        INIT_FELL = 0,
        INIT_ROSE = 1,
        FPGA_DONE = 2,
        HMAC_ERROR = 6,
        LENGTH_ERROR = 11,
        DMA_AND_PCAP_DONE = 12,
        DMA_DONE = 13,
        QUEUE_OVERFLOW = 14,
        COMMAND_ERROR = 15,
        READ_ERROR = 20,
        WRITE_ERROR = 22,
    };
    enum StatusBit : uint8_t {
        EFUSE_SEC_EN = 2,
        PCFG_INIT = 4,
        ILLEGAL_ACCESS = 6,
        SECURE_RST = 7,
        QUEUE_EMPTY = 30,
        QUEUE_FULL = 31,
    };

    // One side of a command.
    struct Stream {
        uint32_t address;
        uint32_t words; // still to move
        bool advances;

        // Returns the address and the words of the next burst, and moves past it.
        std::pair<uint32_t, uint32_t> take(uint32_t most_words);
    };

    struct Command {
        Stream source;
        Stream destination;
        bool loopback;
        uint32_t origin; // the source's first address
        uint32_t delivered = 0;
    };

    static constexpr uint32_t kAesEnable = 0xE00;
    static constexpr size_t kQueueDepth = 2;

    uint32_t locked_bits() const;
    void write_control(uint32_t value);
    void keep_across_reset();
    void drive_debug_enables() const;
    uint32_t status() const;
    uint32_t interrupts() const { return interrupts_.value | bit_if(fpga_.done(), FPGA_DONE); }
    void raise(Interrupt interrupt) { interrupts_.value |= bit(interrupt); }
    Denial deny(uint32_t offset, bool write) const override;
    void update() override;
    void on_reset() override;

    // In devcfg_dma.cpp.
    void enqueue();
    void step();
    void send(Command& command);
    void receive(Command& command);
    bool transfer(tlm::tlm_command direction, uint32_t address, Words& data);
    void finish();
    void abandon(Interrupt error);

    Register control_{this, "CTRL", 0x00, 0x0C00'6000};
    Register lock_{this, "LOCK", 0x04, 0, 0x1F};
    Register config_{this, "CFG", 0x08, 0x508};
    Register interrupts_{this, "INT_STS", 0x0C};
    Register mask_{this, "INT_MASK", 0x10, ~0U};
    Register status_{this, "STATUS", 0x14, 0x820, 0x3000'0000};
    Register source_{this, "DMA_SRC_ADDR", 0x18};
    Register destination_{this, "DMA_DST_ADDR", 0x1C};
    Register source_length_{this, "DMA_SRC_LEN", 0x20, 0, 0x07FF'FFFF};
    Register destination_length_{this, "DMA_DEST_LEN", 0x24, 0, 0x07FF'FFFF};
    Register rom_shadow_{this, "ROM_SHADOW", 0x28};
    Register multiboot_{this, "MULTIBOOT_ADDR", 0x2C, 0, 0x1FFF};
    Register unlock_{this, "UNLOCK", 0x34};
    Register misc_{this, "MCTRL", 0x80, 0x3080'0100, 0x00FF'FEFF}; // silicon 3.1, FPGA powered

    Secrets secrets_;
    Clock& clock_;
    FpgaConfiguration fpga_;
    std::deque<Command> queue_; // the first is under way
    unsigned done_count_ = 0;
    uint64_t port_free_at_ = 0; // in cycles
    Tick bus_free_at_ = 0;
};

} // namespace twoworlds::zynq7000
