#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "bus/matrix.h"
#include "cpu/cortex_a/address_view.h"
#include "cpu/cortex_a/request.h"
#include "debug/host.h"

namespace twoworlds::cortex_a {

constexpr unsigned kMostCores = 4;

// A cluster's way to the matrix. Memory moves by DMI; whatever a filter refuses, and every
// device, takes a transaction.
class BusInterface : public sc_core::sc_module {
  public:
    // Says which core is where, for an event.
    using Witness = std::function<Event(unsigned core)>;

    BusInterface(const sc_core::sc_module_name& name, unsigned cores, Matrix& matrix,
                 const Clock& clock, const AddressView& view, Host& host, bool timed,
                 Witness witness);

    Reply transfer(const Request& request, uint8_t* data, unsigned size);
    bool behind_l2(uint32_t address, bool secure) { return page(address, secure).behind_l2; }
    // Memory that can be read without any side effect, or null.
    const uint8_t* direct(uint32_t address, bool secure);
    bool backdoor(tlm::tlm_command command, uint32_t address, uint8_t* data, size_t length);
    void forget_pages() { pages_.fill({}); }
    void inquire(unsigned core, Inquiry& inquiry);

    struct Hit {
        unsigned core;
        const char* cache;
        Purpose purpose;
        uint32_t address;
        std::optional<uint64_t> pc = std::nullopt; // if the core is not yet there
    };
    // For a hit on a Non-secure line. Warns, once for each page, if memory would have refused.
    void check_hit(const Hit& hit) {
        if (TW_UNLIKELY(page(hit.address, false).bytes == nullptr)) {
            warn_if_refused(hit);
        }
    }

    // A filter may have changed its mind.
    std::function<void()> on_security_change = [] {};

  private:
    struct Page {
        uint32_t key = ~0U; // its address, with its security in bit 0
        bool mapped = false;
        bool behind_l2 = false;
        bool takes_bursts = false;
        bool writable = false;
        uint32_t base = 0; // on the matrix
        uint8_t* bytes = nullptr;
        std::array<Path*, kMostCores> paths{};
    };

    static constexpr uint32_t kPageBytes = 4096;

    const Page& page(uint32_t address, bool secure) {
        const uint32_t key = (address & ~(kPageBytes - 1)) | (secure ? 1 : 0);
        Page& known = pages_[((address / kPageBytes) ^ (address >> 22) ^ key << 9) % pages_.size()];
        if (known.key != key) {
            known = discover(key);
        }
        return known;
    }
    Page discover(uint32_t key);
    Tick transact(const Request& request, uint32_t address, uint8_t* data, unsigned size,
                  Reply& reply);
    void report(const Request& request, const char* kind, const Refusal& refusal,
                bool silent = false);
    void warn_if_refused(const Hit& hit);
    void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) {
        forget_pages();
        on_security_change();
    }

    Matrix& matrix_;
    const Clock& clock_;
    const AddressView& view_;
    Host& host_;
    bool timed_;
    Witness witness_;
    sc_core::sc_vector<tlm_utils::simple_initiator_socket<BusInterface>> sockets_;
    std::array<Page, 1024> pages_;
    std::set<uint32_t> warned_; // pages, with bit 0 for code
};

} // namespace twoworlds::cortex_a
