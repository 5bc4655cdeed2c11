#pragma once

#include "juno/board.h"
#include "musca_a/board.h"
#include "zynq7000/board.h"

namespace twoworlds {

inline std::unique_ptr<Board> make_board(const Parameters& parameters, bool timed, Host& host) {
    if (parameters.text("board") == "zynq7000") {
        return std::make_unique<zynq7000::Board>("board", parameters, timed, host);
    }
    if (parameters.text("board") == "juno") {
        return std::make_unique<juno::Board>("board", parameters, timed, host);
    }
    return std::make_unique<musca_a::Board>("board", parameters, timed, host);
}

} // namespace twoworlds
