# The dispatcher's makefile includes this in a build for trusted boot.
TKVM_BOOT_SOURCES := $(addprefix services/spd/tkvmd/,refusal.c identifiers.c)
TKVM_BOOT_WRAPS := --wrap=plat_error_handler --wrap=mbedtls_platform_set_snprintf
BL1_SOURCES += $(TKVM_BOOT_SOURCES)
BL2_SOURCES += $(TKVM_BOOT_SOURCES)
BL1_LDFLAGS += $(TKVM_BOOT_WRAPS) --wrap=bl1_plat_get_next_image_id
BL2_LDFLAGS += $(TKVM_BOOT_WRAPS)
