# The dispatcher's makefile includes this in a build for trusted boot.
BL1_SOURCES += services/spd/tkvmd/refusal.c
BL2_SOURCES += services/spd/tkvmd/refusal.c
BL1_LDFLAGS += --wrap=plat_error_handler --wrap=bl1_plat_get_next_image_id
BL2_LDFLAGS += --wrap=plat_error_handler
