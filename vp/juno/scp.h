#pragma once

#include <optional>

#include "devices/peripheral.h"
#include "juno/scmi.h"

namespace twoworlds::juno {

// The system control processor, as the cores see it: the doorbells of the MHU, and the first page
// of trusted SRAM. Its firmware is always running, so an SCP_BL2 that is offered goes unread. It
// answers on the Secure channel only.
class Scp : public Peripheral {
  public:
    static constexpr uint32_t kSharedBytes = 0x1000;
    using SharedMemory =
        std::function<void(tlm::tlm_command command, uint32_t offset, void* data, size_t length)>;

    Scp(const sc_core::sc_module_name& name, Scmi scmi, SharedMemory memory, Tick answer_time);

    // Fills the shared page, as it does before it starts a core. Without a cause, for power-on.
    void publish(std::optional<SystemRequest> cause);

    // Of the high-priority, the low-priority and the Secure channel.
    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", 3};

  private:
    struct Doorbell {
        Doorbell(Peripheral* owner, const std::string& name, uint32_t base);

        Register status;
        Register set;
        Register clear;
    };

    Scmi::Words load(uint32_t offset, size_t count);
    void store(uint32_t offset, Scmi::Words words);
    void answer();

    Denial deny(uint32_t offset, bool write) const override;
    void update() override;
    void on_reset() override { answer_at_ = kNever; }

    Scmi scmi_;
    SharedMemory memory_;
    Tick answer_time_;
    Tick answer_at_ = kNever;
    std::array<Doorbell, 3> from_scp_{
        {{this, "SCP_INTR_H", 0x020}, {this, "SCP_INTR_L", 0x000}, {this, "SCP_INTR_S", 0x200}}};
    std::array<Doorbell, 3> to_scp_{
        {{this, "CPU_INTR_H", 0x120}, {this, "CPU_INTR_L", 0x100}, {this, "CPU_INTR_S", 0x300}}};
};

} // namespace twoworlds::juno
