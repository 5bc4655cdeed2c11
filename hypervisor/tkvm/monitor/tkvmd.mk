# Trusted Firmware-A includes this from services/spd/tkvmd, when it is built with SPD=tkvmd.
SPD_SOURCES := $(addprefix services/spd/tkvmd/,dispatcher.c options.c power.c probes.S)
NEED_BL32 := yes

# The Juno's BL2 maps Secure DRAM, to load BL32 there, only for the dispatchers that it knows.
BL2_CPPFLAGS += -DSPD_tspd
# A dispatcher has no say in CPU_SUSPEND, so power.c takes PSCI's calls first.
BL31_LDFLAGS += --wrap=psci_smc_handler

-include services/spd/tkvmd/refusal.mk
