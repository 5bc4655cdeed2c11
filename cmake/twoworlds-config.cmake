# twoworlds::twoworlds  <twoworlds/virtual_board.h>
# twoworlds::models     the devices, buses and memories one by one; their headers may change
include(CMakeFindDependencyMacro)
find_dependency(Boost COMPONENTS context)
find_dependency(OpenSSL 3 COMPONENTS Crypto)
find_dependency(Threads)
find_dependency(PkgConfig)
pkg_check_modules(twoworlds_SystemC QUIET IMPORTED_TARGET systemc)
if(NOT twoworlds_SystemC_FOUND)
  set(twoworlds_FOUND FALSE)
  set(twoworlds_NOT_FOUND_MESSAGE "It needs SystemC. On Debian: apt-get install libsystemc-dev")
  return()
endif()
if(TARGET twoworlds::twoworlds)
  return()
endif()

get_filename_component(twoworlds_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(twoworlds::twoworlds STATIC IMPORTED)
set_target_properties(twoworlds::twoworlds PROPERTIES
  IMPORTED_LOCATION "${twoworlds_PREFIX}/lib/twoworlds/libtwoworlds.a")
target_include_directories(twoworlds::twoworlds INTERFACE "${twoworlds_PREFIX}/include")
target_compile_features(twoworlds::twoworlds INTERFACE cxx_std_17)
target_link_libraries(twoworlds::twoworlds INTERFACE
  PkgConfig::twoworlds_SystemC Boost::context OpenSSL::Crypto Threads::Threads
  "${twoworlds_PREFIX}/lib/twoworlds/libcapstone.so.5")

add_library(twoworlds::models INTERFACE IMPORTED)
target_include_directories(twoworlds::models INTERFACE "${twoworlds_PREFIX}/include/twoworlds/models")
target_compile_definitions(twoworlds::models INTERFACE SC_INCLUDE_DYNAMIC_PROCESSES)
target_link_libraries(twoworlds::models INTERFACE twoworlds::twoworlds)

find_program(twoworlds_COMMAND twoworlds HINTS "${twoworlds_PREFIX}/bin")

# Gives a target "NAME.h", in which NAME is the parameters of a stock board or a board file.
#   twoworlds_board(TARGET NAME BOARD [PATH=VALUE...])
function(twoworlds_board target name board)
  if(NOT twoworlds_COMMAND)
    message(FATAL_ERROR "twoworlds_board() runs `twoworlds`. Put it on PATH, or set twoworlds_COMMAND.")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-boards")
  set(inputs "${twoworlds_COMMAND}")
  if(board MATCHES "\\.toml$")
    get_filename_component(board "${board}" ABSOLUTE)
    list(APPEND inputs "${board}")
  endif()
  list(TRANSFORM ARGN PREPEND --set= OUTPUT_VARIABLE settings)
  add_custom_command(OUTPUT "${folder}/${name}.h" DEPENDS ${inputs} VERBATIM
    COMMAND "${twoworlds_COMMAND}" header "${board}" ${settings} --out "${folder}/${name}.h")
  target_sources(${target} PRIVATE "${folder}/${name}.h")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
