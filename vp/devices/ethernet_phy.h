#pragma once

#include "base/bits.h"

namespace twoworlds::ethernet {

// A gigabit PHY with the registers of IEEE 802.3's clause 22 and no others. It negotiates at once.
class Phy {
  public:
    // `partner` is the speed of the far end in Mbit/s, or 0 if there is none.
    explicit Phy(unsigned partner) : partner_(partner) {}

    // In Mbit/s, or 0 if the link is down.
    unsigned speed() const {
        const bool agreed = negotiates() ? (settings_.offer & partner_offer()) != 0 ||
                                               (settings_.gigabit_offer & partner_gigabit()) != 0
                                         : forced_speed() == partner_;
        return agreed && (settings_.control & (kPowerDown | kIsolate)) == 0 ? partner_ : 0;
    }

    bool loops_back() const { return has_bit(settings_.control, 14); }

    uint16_t read(unsigned index) const {
        const bool negotiated = negotiates() && speed() != 0;
        switch (index) {
        case Control:
            return settings_.control;
        case Status:
            return kAbilities | bit_if(negotiated, 5) | bit_if(speed() != 0, 2);
        case Identifier: // of no maker, so that drivers treat it as generic
            return 0x0010;
        case Offer:
            return settings_.offer;
        case PartnerOffer:
            return negotiated ? kAcknowledged | partner_offer() : 0;
        case Expansion:
            return bit_if(negotiated, 0);
        case GigabitOffer:
            return settings_.gigabit_offer;
        case GigabitStatus:
            return negotiated && partner_ == 1000 ? kReceiversWork | partner_gigabit() << 2 : 0;
        case ExtendedStatus:
            return bit(13); // 1000BASE-T, full duplex
        default:
            return 0;
        }
    }

    void write(unsigned index, uint16_t value) {
        if (index == Control && has_bit(value, 15)) {
            settings_ = {};
        } else if (index == Control) {
            settings_.control = value & ~kRestart;
        } else if (index == Offer) {
            settings_.offer = value;
        } else if (index == GigabitOffer) {
            settings_.gigabit_offer = value;
        }
    }

  private:
    enum Index : uint8_t {
        Control = 0,
        Status = 1,
        Identifier = 3,
        Offer = 4,
        PartnerOffer = 5,
        Expansion = 6,
        GigabitOffer = 9,
        GigabitStatus = 10,
        ExtendedStatus = 15,
    };

    struct Settings {
        uint16_t control = 0x1140;
        uint16_t offer = 0x01E1;
        uint16_t gigabit_offer = 0x0200;
    };

    static constexpr uint32_t kPowerDown = bit(11), kIsolate = bit(10), kRestart = bit(9);
    static constexpr uint32_t kAbilities = 0x7949, kAcknowledged = 0x4001, kReceiversWork = 0x3000;

    bool negotiates() const { return has_bit(settings_.control, 12); }
    uint32_t partner_offer() const {
        return bit_if(partner_ == 100, 8) | bit_if(partner_ == 10, 6);
    }
    uint32_t partner_gigabit() const { return bit_if(partner_ == 1000, 9); }
    unsigned forced_speed() const {
        if (has_bit(settings_.control, 6)) {
            return 1000;
        }
        return has_bit(settings_.control, 13) ? 100 : 10;
    }

    unsigned partner_;
    Settings settings_;
};

} // namespace twoworlds::ethernet
