// Misuses a Musca-A in each way, and then runs flash.bin on it, with a single model beside it.
#include <iostream>
#include <tlm_utils/simple_initiator_socket.h>

#include "models.h"
#include "musca.h"

template <typename Action> void attempt(Action action) {
    try {
        action();
    } catch (const std::exception& error) {
        std::cout << "refused: " << error.what() << "\n";
    }
}

int sc_main(int /*argc*/, char** /*argv*/) {
    twoworlds::VirtualBoard board("musca", musca);
    twoworlds::Ram ram("ram", 4096);
    struct Master : sc_core::sc_module {
        SC_CTOR(Master) {}
        tlm_utils::simple_initiator_socket<Master> socket{"socket"};
    } master("master");
    master.socket.bind(ram.socket);

    attempt([] { twoworlds::VirtualBoard("second", musca); });
    attempt([&] { board.fpga_irq(0, 0); });
    attempt([&] { board.load("flash.bin", 0x200000); });
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    attempt([&] { board.load("absent.bin", 0x200000); });
    attempt([&] { board.load("flash.bin", 0xFFFFFF00); });

    board.load("flash.bin", 0x200000);
    sc_core::sc_start(150, sc_core::SC_MS);
    std::cout << board.take_console();
    return 0;
}
