#include <iostream>

#include "divider.h"
#include "zynq.h"

int sc_main(int argc, char* argv[]) {
    twoworlds::VirtualBoard board("zynq", zynq);
    Divider divider("divider");
    board.connect_fpga(0, divider.socket);
    divider.irq.bind(board.fpga_irq(0, 0));

    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    board.set_entry(0x100000);
    board.load(argc > 1 ? argv[1] : "firmware.bin", 0x100000);
    sc_core::sc_start(1, sc_core::SC_MS);

    std::cout << board.take_console() << "stopped at " << sc_core::sc_time_stamp() << "\n";
    return board.exit_status().value_or(1);
}
