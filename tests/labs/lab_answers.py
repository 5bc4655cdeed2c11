"""For each lab, what a student who is right and one who is wrong would leave in its variables.

A pair of strings is an edit of the firmware in that variable: the old text, and the new.
"""

RETURN, SUM, WRITE = "movs  pc, lr", "int sum = 0;", "= 4711;"
RANGE = "if (!cmse_check_address_range((void*)bytes, {}, CMSE_NONSECURE)) return -1; " + SUM
SAU_AND_MPC = "0x20010000, 0x8000, NON_SECURE);\n    ISRAM2_MPC->blk_lut = 0b1111"
ON_IRQ = "GIC_ENABLE;\n    GICD->priority[PRIVATE_TIMER_IRQ] = 0xA0"
ON_FIQ = ON_IRQ.replace(";", " | GICC_SECURE_AS_FIQ;")
NEIGHBOURS = ["spins", "masks interrupts", "switches off the GIC", "moves the priority mask"]
BRANCH = "if (key >> bit & 1) total += add_up();"
DONATE = ("urtz_send_receive(", "urtz_send_receive_donate(")
PINS = "pin == 4711 || pin == 0"

# By lab and variable: the right answer, then a likely wrong one.
ANSWERS = {
    1: {
        "secure_contextidr": [111, 222],
        "same_stack": [False, True],
        "r2_afterwards": [4711, 0],
        "MY_HANDLER": [(RETURN, f"mov r2, #0; {RETURN}"), ("r2", "r3")],
    },
    2: {
        "gateway_not_opened": ["fault", "harmless"],
        "pointer_trusted": ["Leak", "fault"],
        "written_by_hand": ["leak", "harmless"],
        "MY_SECURE": [(SUM, RANGE.format("length")), (SUM, RANGE.format(1))],
    },
    3: {
        "a": ["SAU", "nobody"],
        "b": ["MPC", "nobody"],
        "c": ["nobody", "SAU"],
        "d": ["MPC", "nobody"],
        "e": ["TZASC", "SAU"],
        "f": ["nobody", "TZASC"],
        "MY_SET_UP": [
            (SAU_AND_MPC, "0x20012000, 0x2000, NON_SECURE); ISRAM2_MPC->blk_lut = 0b0010"),
            ("0b1111", "0b0010"),
        ],
    },
    4: {
        "survives": [
            dict(zip(NEIGHBOURS, [True, False, True, False], strict=True)),
            dict(zip(NEIGHBOURS, [False, True, False, True], strict=True)),
        ],
        "MY_ROUTE": [(ON_IRQ, ON_FIQ.replace("0xA0", "0x40")), (ON_IRQ, ON_FIQ)],
        "MY_ATTACK": ["PRIVATE_TIMER->control = 0;", ""],
    },
    5: {
        "stolen_without_flush": [True, False],
        "stolen_with_flush": [False, True],
        "added_us": [100, 1],
        "MY_VICTIM": [
            (WRITE, f"{WRITE} flush_range(L2, 0x04100000, 0x04100000, 4);"),
            (WRITE, f"{WRITE} l1_flush_range(0x04100000, 4);"),
        ],
    },
    6: {
        "spy_is_refused": [False, True],
        "spy_can_tell": [True, False],
        "spy_can_tell_apart": [False, True],
        "bits": ["11011100", "11000010"],
        "MY_VICTIM": [(BRANCH, "total += add_up() * (key >> bit & 1);"), (BRANCH, "add_up();")],
    },
    7: {
        "denied_with_send": [True, False],
        "wait_in_ms": [5, 4],
        "MY_CLIENT": [DONATE, DONATE],
        "MY_RIGHTS": [["send_receive_donate"], ["send_receive"]],
    },
    8: {
        "in_the_boot_loader": ["BootROM", "FSBL"],
        "in_the_lock_program": ["FSBL", "BootROM"],
        "after_the_image": ["nobody", "FSBL"],
        "MY_LOCK": [(PINS, "pin == 4711"), (PINS, "0")],
        "back_door_opens": [True, False],
    },
}

# Part of the hint that each wrong edit earns.
HINTS = {
    1: "learn the PIN from r3",
    2: "Check its length too",
    3: "the SAU and the MPC disagree",
    4: "The priority mask stops it",
    5: "The thief has it",
    6: "6000 for each bit",
    7: "The call was denied",
    8: "must still open it",
}
