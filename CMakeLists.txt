cmake_minimum_required(VERSION 3.25)
project(twoworlds LANGUAGES C CXX)

option(TWOWORLDS_TESTS "Build the C++ test benches" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(WARNINGS -Wall -Wextra -Werror)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
include(cmake/Downloads.cmake)
include(cmake/Capstone.cmake)
include(cmake/FreeRTOS.cmake)

add_subdirectory(vp)
if(TWOWORLDS_TESTS)
  add_subdirectory(tests/models)
endif()

install(DIRECTORY hypervisor/ DESTINATION twoworlds/firmware)
install(DIRECTORY experiments/ DESTINATION twoworlds/experiments PATTERN __pycache__ EXCLUDE)
install(DIRECTORY notebooks DESTINATION twoworlds PATTERN .ipynb_checkpoints EXCLUDE)
install(FILES vp/musca_a/musca-a.toml vp/zynq7000/zynq7000.toml DESTINATION twoworlds/boards)
