# SPDX-License-Identifier: GPL-2.0-only
obj-y += interrupts.o timer.o idle.o serial.o block.o network.o screen.o counts.o
ccflags-y += -Werror
