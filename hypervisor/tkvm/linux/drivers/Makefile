# SPDX-License-Identifier: GPL-2.0-only
obj-y += calls.o window.o host.o guest.o timing.o
ccflags-y += -Werror -Wno-declaration-after-statement
