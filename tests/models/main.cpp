#include <gtest/gtest.h>
#include <systemc>

extern "C" [[gnu::visibility("default")]] int sc_main(int argc, char** argv) {
    // A bench of memories alone has no process to start.
    sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                            sc_core::SC_DO_NOTHING);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
