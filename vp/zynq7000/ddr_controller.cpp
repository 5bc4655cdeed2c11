#include "zynq7000/ddr_controller.h"

namespace twoworlds::zynq7000 {

DdrController::DdrController(const sc_core::sc_module_name& name) : Peripheral(name) {
    enum Mode : uint8_t { INITIALISING = 0, NORMAL = 1, SELF_REFRESH = 3 };
    mode_.read = [this]() -> uint32_t {
        if (!has_bit(control_, 0)) {
            return INITIALISING;
        }
        return has_bit(control1_, 12) ? SELF_REFRESH : NORMAL;
    };
    const auto declare = [this](const std::string& label, uint32_t offset, uint32_t reset,
                                unsigned writable_bits) {
        storage_.emplace_back(this, label, offset, reset, (uint64_t{1} << writable_bits) - 1);
    };
    declare("Two_rank_cfg", 0x004, 0xC'1076, 29);
    declare("HPR_reg", 0x008, 0x3C0'780F, 26);
    declare("LPR_reg", 0x00C, 0x3C0'780F, 26);
    declare("WR_reg", 0x010, 0x7'F80F, 26);
    declare("DRAM_param_reg0", 0x014, 0x4'1016, 21);
    declare("DRAM_param_reg1", 0x018, 0x351B'48D9, 32);
    declare("DRAM_param_reg2", 0x01C, 0x8301'5904, 32);
    declare("DRAM_param_reg3", 0x020, 0x2508'82D0, 32);
    declare("DRAM_param_reg4", 0x024, 0x3C, 28);
    declare("DRAM_init_param", 0x028, 0x2007, 14);
    declare("DRAM_EMR_reg", 0x02C, 8, 32);
    declare("DRAM_EMR_MR_reg", 0x030, 0x940, 32);
    declare("DRAM_burst8_rdwr", 0x034, 0x2'0034, 29);
    declare("DRAM_disable_DQ", 0x038, 0, 13);
    declare("DRAM_addr_map_bank", 0x03C, 0xF77, 20);
    declare("DRAM_addr_map_col", 0x040, 0xFFF0'0000, 32);
    declare("DRAM_addr_map_row", 0x044, 0xFF5'5555, 28);
    declare("DRAM_ODT_reg", 0x048, 0x249, 30);
    declare("phy_cmd_timeout_rddata_cpt", 0x050, 0x1'0200, 32);
    declare("DLL_calib", 0x058, 0x101, 17);
    declare("ODT_delay_hold", 0x05C, 0x23, 16);
    declare("ctrl_reg2", 0x064, 0x2'0000, 18);
    declare("ctrl_reg3", 0x068, 0x28'4027, 26);
    declare("ctrl_reg4", 0x06C, 0x1610, 16);
    declare("ctrl_reg5", 0x078, 0x45'5111, 32);
    declare("ctrl_reg6", 0x07C, 0x3'2222, 32);
    declare("CHE_REFRESH_TIMER01", 0x0A0, 0x8000, 24);
    declare("CHE_T_ZQ", 0x0A4, 0x1030'0802, 32);
    declare("CHE_T_ZQ_Short_Interval_Reg", 0x0A8, 0x20'003A, 28);
    declare("deep_pwrdwn_reg", 0x0AC, 0, 9);
    declare("reg_2c", 0x0B0, 0, 29);
    declare("reg_2d", 0x0B4, 0x200, 11);
    declare("dfi_timing", 0x0B8, 0x20'0067, 25);
    declare("CHE_ECC_CONTROL", 0x0C4, 0, 2);
    declare("CHE_CORR_ECC_LOG", 0x0C8, 0, 0);
    declare("CHE_UNCORR_ECC_LOG", 0x0DC, 0, 0);
    declare("CHE_ECC_STATS", 0x0F0, 0, 0);
    declare("ECC_scrub", 0x0F4, 8, 4);
    declare("phy_rcvr_enable", 0x114, 0, 8);
    declare("reg_64", 0x190, 0x1002'0000, 32);
    declare("reg_65", 0x194, 0, 20);
    declare("axi_id", 0x200, 0x15'3042, 0);
    declare("page_mask", 0x204, 0, 32);
    declare("lpddr_ctrl0", 0x2A8, 0, 12);
    declare("lpddr_ctrl1", 0x2AC, 0, 32);
    declare("lpddr_ctrl2", 0x2B0, 0x3C'0015, 22);
    declare("lpddr_ctrl3", 0x2B4, 0x601, 18);
    for (unsigned n = 0; n < 4; ++n) { // byte lanes, and AXI ports
        const std::string number = std::to_string(n);
        declare("PHY_Config" + number, 0x118 + 4 * n, 0x4000'0001, 31);
        declare("phy_init_ratio" + number, 0x12C + 4 * n, 0, 20);
        declare("phy_rd_dqs_cfg" + number, 0x140 + 4 * n, 0x40, 20);
        declare("phy_wr_dqs_cfg" + number, 0x154 + 4 * n, 0, 20);
        declare("phy_we_cfg" + number, 0x168 + 4 * n, 0x40, 21);
        declare("wr_data_slv" + number, 0x17C + 4 * n, 0x80, 20);
        declare("axi_priority_wr_port" + number, 0x208 + 4 * n, 0x8'03FF, 20);
        declare("axi_priority_rd_port" + number, 0x218 + 4 * n, 0x3FF, 20);
        declare("excl_access_cfg" + number, 0x294 + 4 * n, 0, 18);
    }
}

} // namespace twoworlds::zynq7000
