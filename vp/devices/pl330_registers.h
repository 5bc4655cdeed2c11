#pragma once

#include <deque>

#include "devices/peripheral.h"
#include "devices/pl330_state.h"

namespace twoworlds::pl330 {

// One of the two register interfaces. The Non-secure one shows only the threads and events that are
// Non-secure; the configuration and the debug interface go with the manager.
class View : public Peripheral {
  public:
    // `written` is notified when the controller has something new to act on.
    View(const sc_core::sc_module_name& name, bool secure, State& state,
         sc_core::sc_event& written);

  private:
    using Read = std::function<uint32_t()>;
    using Write = std::function<void(uint32_t)>;

    Denial deny(uint32_t offset, bool write) const override;

    void declare_manager();
    void declare_events();
    void declare_channel(const Thread& channel);
    void declare_debug_interface();
    // A register without an owner hides its Secure bits by itself.
    void declare(const std::string& name, uint32_t offset, const Thread* owner, Read read,
                 const Write& write = nullptr);

    bool sees(const Thread& thread) const { return secure_ || !thread.secure; }
    uint32_t visible_events() const { return secure_ ? bit(kEvents) - 1 : state_.security.irq_ns; }

    bool secure_;
    State& state_;
    sc_core::sc_event& written_;
    std::deque<Register> declared_;
    std::map<uint32_t, const Thread*> owners_;
};

} // namespace twoworlds::pl330
