# Unicorn from its source archive, unpacked and patched afresh whenever a patch changes.
file(GLOB patches CONFIGURE_DEPENDS patches/*.patch)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patches})
set(fingerprint "")
foreach(patch IN LISTS patches)
  file(SHA256 "${patch}" hash)
  string(APPEND fingerprint ${hash})
endforeach()

set(unpacked "${CMAKE_BINARY_DIR}/unicorn-2.1.4")
set(source "${unpacked}/src")
string(SHA256 fingerprint "${fingerprint}")
if(NOT EXISTS "${unpacked}/${fingerprint}")
  file(REMOVE_RECURSE "${unpacked}")
  fetch_from_pypi(unicorn 2.1.4 archive)
  unpack_checked("${archive}" 00567a70e323f749b419cd86bee4f9115beab7ebba32194581c090cbb7c59cff
                 "${CMAKE_BINARY_DIR}")
  foreach(patch IN LISTS patches)
    execute_process(COMMAND "${PATCH}" --quiet --fuzz=0 -p1 -i "${patch}"
      WORKING_DIRECTORY "${source}" COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  file(TOUCH "${unpacked}/${fingerprint}")
endif()

set(UNICORN_ARCH arm aarch64 CACHE STRING "" FORCE)
set(BUILD_SHARED_LIBS OFF)
# Each configure rewrites these headers. Unless they keep their dates, all of Unicorn is rebuilt.
file(GLOB generated "${CMAKE_BINARY_DIR}/config-host.h" "${CMAKE_BINARY_DIR}/*/config-target.h")
foreach(header IN LISTS generated)
  file(RENAME "${header}" "${header}.kept")
endforeach()
add_subdirectory("${source}" "${CMAKE_BINARY_DIR}/unicorn" EXCLUDE_FROM_ALL SYSTEM)
foreach(header IN LISTS generated)
  file(COPY_FILE "${header}" "${header}.kept" ONLY_IF_DIFFERENT)
  file(RENAME "${header}.kept" "${header}")
endforeach()
# To build sooner: -O2, as QEMU uses, -O1 for what only emits code, and -O0 for what never runs.
foreach(target IN LISTS UNICORN_ARCH)
  target_compile_options(${target}-softmmu PRIVATE $<$<NOT:$<BOOL:${TWOWORLDS_SANITIZE}>>:-O2>)
endforeach()
set(arm "${source}/qemu/target/arm")
file(GLOB cold "${source}/qemu/tcg/tcg-op-*.c" "${arm}/translate*.c")
set_source_files_properties(${cold} DIRECTORY "${source}" PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties("${arm}/iwmmxt_helper.c" "${arm}/sve_helper.c" "${arm}/translate-sve.c"
  "${arm}/pauth_helper.c" DIRECTORY "${source}" PROPERTIES COMPILE_OPTIONS -O0)
get_directory_property(host_backend DIRECTORY "${source}" DEFINITION UNICORN_TARGET_ARCH)

# Unicorn is compiled once for each architecture, and so is whatever includes its private headers.
function(add_engine name architecture)
  add_library(${name} OBJECT ${ARGN})
  target_compile_definitions(${name} PRIVATE NEED_CPU_H _GNU_SOURCE _FILE_OFFSET_BITS=64)
  target_compile_options(${name} PRIVATE
    -include ${architecture}.h -fno-strict-aliasing -fwrapv ${WARNINGS})
  target_include_directories(${name} SYSTEM PRIVATE
    "${CMAKE_BINARY_DIR}" "${CMAKE_BINARY_DIR}/${architecture}-softmmu" "${source}/glib_compat"
    "${source}/qemu" "${source}/qemu/include" "${source}/qemu/tcg"
    "${source}/qemu/tcg/${host_backend}" "${arm}")
  target_link_libraries(${name} PRIVATE unicorn)
endfunction()

add_engine(engine32 arm engine.c seams.c selects.c)
add_engine(engine64 aarch64 engine64.c)
add_library(engine STATIC $<TARGET_OBJECTS:engine32> $<TARGET_OBJECTS:engine64>)
target_link_libraries(engine PRIVATE unicorn)
