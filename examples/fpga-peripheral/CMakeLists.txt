cmake_minimum_required(VERSION 3.25)
project(fpga_peripheral LANGUAGES CXX)

find_package(twoworlds 0.1 REQUIRED)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE twoworlds::twoworlds)
# 61 is the GIC's id for IRQ_F2P[0].
twoworlds_board(simulate zynq zynq7000 "devices.fpga0.irqs=[61]")

find_program(ARM_GCC arm-none-eabi-gcc REQUIRED)
find_program(ARM_OBJCOPY arm-none-eabi-objcopy REQUIRED)
set(sources "${PROJECT_SOURCE_DIR}/start.S" "${PROJECT_SOURCE_DIR}/firmware.c")
add_custom_command(OUTPUT firmware.bin DEPENDS ${sources} VERBATIM
  COMMAND "${ARM_GCC}" -mcpu=cortex-a9 -mno-unaligned-access -O1 -Wall -nostdlib
          -Wl,-Ttext=0x100000 ${sources} -lgcc -o firmware.elf
  COMMAND "${ARM_OBJCOPY}" -O binary firmware.elf firmware.bin)
add_custom_target(firmware ALL DEPENDS firmware.bin)
