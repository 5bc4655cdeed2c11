#include "bench.h"
#include "memory/ram.h"
#include "zynq7000/address_map.h"

namespace twoworlds::zynq7000::address_map_bench {

struct AddressMapBench : DeviceBench {
    using Place = std::pair<uint32_t, bool>; // and whether it is behind the L2
    static constexpr uint32_t kDdr = 2 << 20;
    static constexpr uint32_t kOcm = AddressMap::kOcmBase;

    AddressMapBench() {
        attach(slcr);
        device.socket.bind(view.in);
        matrix.add_master(view.out, clock);
        const Slave& slave = matrix.add_slave({"memory", &matrix.add_port({"port"}), &clock});
        matrix.map(ddr.socket, {0}, kDdr, slave);
        matrix.map(ocm.socket, {kOcm}, AddressMap::kOcmSize, slave);
    }

    void place_ocm(uint32_t banks) {
        bus.write(Slcr::SLCR_UNLOCK, 0xDF0D);
        bus.write(Slcr::OCM_CFG, banks);
    }

    std::optional<Place> cpu(uint32_t address) const {
        const auto place = map.resolve(address);
        return place ? std::optional(Place{place->address, place->behind_l2}) : std::nullopt;
    }

    uint32_t stored(uint32_t address) {
        uint32_t word = 0;
        EXPECT_TRUE(matrix.backdoor(tlm::TLM_READ_COMMAND, address,
                                    reinterpret_cast<uint8_t*>(&word), 4, Backdoor::AsMapped));
        return word;
    }

    Slcr slcr{"slcr", 0};
    uint32_t filter_start = 0x10'0000;
    AddressMap map{slcr, kDdr, [this](uint32_t address) { return address >= filter_start; }};
    DeviceView view{"view", map};
    Matrix matrix{"matrix", 0};
    Ram ddr{"ddr", kDdr};
    Ram ocm{"ocm", AddressMap::kOcmSize};
    Probe device{"device"};
};

TEST_F(AddressMapBench, ACpuFindsEachBankInOnePlace) {
    slcr.leave_as_boot_rom();
    EXPECT_EQ(cpu(0x2'FFFF), Place(kOcm + 0x2'FFFF, false));
    EXPECT_EQ(cpu(0xFFFF'FFF0), Place(0xFFFF'FFF0, false));
    for (const uint32_t hole : {0x3'0000U, 0x4'0000U, 0xF'FFFFU, kOcm, 0xFFFE'FFFFU}) {
        EXPECT_EQ(cpu(hole), std::nullopt) << hole;
    }
}

TEST_F(AddressMapBench, TheScuFilterPutsDdrOverLowOcmForCpusAlone) {
    filter_start = 0;
    EXPECT_EQ(cpu(0), Place(0, true));
    EXPECT_EQ(cpu(0x4'0000), Place(0x4'0000, true));
    EXPECT_EQ(map.resolve_for_device(0), kOcm);
    unsigned moves = 0;
    slcr.on_ocm_move = [&] { ++moves; };
    place_ocm(0x1F);
    EXPECT_EQ(moves, 1U);
    EXPECT_EQ(cpu(kOcm), Place(kOcm, false));
    EXPECT_EQ(map.resolve_for_device(0), std::nullopt);
}

TEST_F(AddressMapBench, DdrWrapsAndTheRestStaysPut) {
    EXPECT_EQ(cpu(0x10'0000), Place(0x10'0000, true));
    EXPECT_EQ(cpu(kDdr + 4), Place(4, true));
    EXPECT_EQ(cpu(0x3FFF'FFFF), Place(kDdr - 1, true));
    EXPECT_EQ(cpu(0x4000'0000), Place(0x4000'0000, true));
    EXPECT_EQ(cpu(0xF800'0000), Place(0xF800'0000, true));
    EXPECT_EQ(cpu(0xF8F0'2000), Place(0xF8F0'2000, false));
    EXPECT_THROW(AddressMap(slcr, 0, nullptr), std::invalid_argument);
}

TEST_F(AddressMapBench, ADeviceSeesMoreDdrAndNoneOfTheMpcore) {
    EXPECT_EQ(map.resolve_for_device(0x7'FFFF), std::nullopt);
    EXPECT_EQ(map.resolve_for_device(0x8'0000), 0x8'0000U);
    EXPECT_EQ(map.resolve_for_device(0xE000'1000), 0xE000'1000U);
    EXPECT_EQ(map.resolve_for_device(0xF8F0'1000), std::nullopt);
}

TEST_F(AddressMapBench, ABurstIsSplitWhereDdrWraps) {
    std::array<uint32_t, 2> words{1, 2};
    Transaction burst(tlm::TLM_WRITE_COMMAND, kDdr - 4, words.data(), 8);
    device.send(burst);
    EXPECT_TRUE(device.ok());
    EXPECT_EQ(device.delay, 2 * clock.period());
    EXPECT_EQ(stored(kDdr - 4), 1U);
    EXPECT_EQ(stored(0), 2U);
    EXPECT_EQ(burst.payload.get_address(), kDdr - 4);
    EXPECT_EQ(burst.payload.get_data_length(), 8U);
    EXPECT_FALSE(device.request_dmi(kDdr - 4));
    burst.payload.set_streaming_width(4);
    device.send(burst);
    EXPECT_EQ(device.status, tlm::TLM_BURST_ERROR_RESPONSE);
}

TEST_F(AddressMapBench, ABurstEndsAtAHole) {
    place_ocm(0b1010);
    std::array<uint32_t, 2> words{1, 2};
    for (const uint32_t address : {0xFFFCU, 0xFFFF'FFFCU}) {
        device.send(tlm::TLM_WRITE_COMMAND, address, words.data(), 8);
        EXPECT_EQ(device.status, tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(device.debug(tlm::TLM_READ_COMMAND, address, words.data(), 8), 4U);
    }
    EXPECT_EQ(stored(kOcm + 0xFFFC), 1U);
    EXPECT_EQ(stored(kOcm + 0x1'0000), 0U);
    EXPECT_EQ(stored(kOcm), 0U);
}

TEST_F(AddressMapBench, SurvivesRandomTraffic) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    for (unsigned step = 0; step < 3000 && !HasFailure(); ++step) {
        place_ocm(random());
        const uint32_t edge = (random() % 48 - 6) * AddressMap::kBankSize;
        const uint32_t address = edge - 4 * (random() % 3);
        std::array<uint32_t, 2> words{step, ~step};
        device.send(tlm::TLM_WRITE_COMMAND, address, words.data(), 8);
        const auto first = map.resolve_for_device(address);
        const auto second = map.resolve_for_device(address + 4);
        const auto fitted = [](auto place) { return place && (*place < kDdr || *place >= kOcm); };
        EXPECT_EQ(device.ok(), fitted(first) && fitted(second) && address != 0xFFFF'FFFC);
        if (device.ok()) {
            EXPECT_EQ(stored(first.value_or(0)), step);
            EXPECT_EQ(stored(second.value_or(0)), ~step);
        }
    }
}

} // namespace twoworlds::zynq7000::address_map_bench
