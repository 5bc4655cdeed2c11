#pragma once

#include <memory>

#include "base/parameters.h"
#include "bus/matrix.h"
#include "cpu/lockstep.h"
#include "cpu/processor.h"
#include "debug/host.h"
#include "devices/peripheral.h"
#include "devices/uart.h"
#include "memory/cache_listing.h"

namespace twoworlds {

// What every board offers to whoever runs it, and the tools with which one is assembled.
class Board : public sc_core::sc_module {
  public:
    // Physical addresses as a core sees them; no time, no filter. False if nothing answers.
    virtual bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data,
                          size_t length) = 0;
    // Where to start in place of a boot ROM; call it before loading images. A board that starts
    // from a vector table ignores it.
    virtual void set_entry(uint32_t /*address*/) {}
    // One bit for each GPIO pin.
    virtual void drive_pins(uint64_t levels) = 0;

    virtual std::vector<Processor*> processors() = 0;
    virtual std::vector<CacheCounts> cache_counts() const = 0;
    virtual std::vector<CacheListing> list_caches() = 0;

    Lockstep lockstep{"lockstep"};
    Matrix matrix;
    std::map<std::string, Peripheral*> peripherals;
    std::map<std::string, Uart*> uarts;

    // What a UART has printed.
    std::string& output_of(const std::string& uart) {
        return uart == parameters_.text("console") ? host_.console : uart_output_[uart];
    }

  protected:
    using Signal = sc_core::sc_signal<bool>;

    Board(const sc_core::sc_module_name& name, Parameters parameters, unsigned bridge_cycles,
          Host& host);

    template <typename Part, typename... Arguments>
    Part& add(const std::string& name, Arguments&&... arguments) {
        auto part = std::make_shared<Part>(name.c_str(), std::forward<Arguments>(arguments)...);
        parts_.push_back(part);
        if constexpr (std::is_base_of_v<Peripheral, Part>) {
            peripherals[name] = part.get();
        }
        if constexpr (std::is_base_of_v<Uart, Part>) {
            uarts[name] = part.get();
        }
        return *part;
    }

    // Adds a device, and maps it where the board file says.
    template <typename Device, typename... Arguments>
    Device& place(const std::string& name, Arguments&&... arguments) {
        auto& device = add<Device>(name, std::forward<Arguments>(arguments)...);
        map(name, device.socket);
        return device;
    }

    virtual void map(const std::string& device, Matrix::Target& target) = 0;
    // Gives a stand-in to each device of the board file that is not yet mapped.
    void place_unmodelled();
    Signal& wire();
    void join(sc_core::sc_out<bool>& output, sc_core::sc_in<bool>& input);
    void on_rise(sc_core::sc_out<bool>& output, const std::function<void()>& action);
    static void on_rise(Signal& signal, const std::function<void()>& action);
    Port& port(const std::string& name);
    // The number of one of a device's interrupt lines.
    unsigned irq_of(const std::string& device, unsigned line) const;
    // For a board's destructor: its parts must go before the clocks that they refer to.
    void dismantle();

    static std::string numbered(const std::string& stem, size_t number) {
        return stem + std::to_string(number);
    }

    const Parameters parameters_;
    Host& host_;

  private:
    std::map<std::string, std::string> uart_output_;
    std::map<std::string, Port*> ports_;
    std::vector<std::shared_ptr<void>> parts_;
};

} // namespace twoworlds
