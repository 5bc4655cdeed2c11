# Capstone's wheel carries the headers and a shared library, under a name that is not its SONAME.
if(with_python)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import capstone; print(capstone.__path__[0], end='')"
    OUTPUT_VARIABLE capstone_wheel COMMAND_ERROR_IS_FATAL ANY)
else()
  file(READ pyproject.toml requirements)
  string(REGEX MATCH "capstone==[0-9.]+" pin "${requirements}")
  set(capstone_wheel "${TWOWORLDS_DOWNLOADS}/${pin}/capstone")
  if(NOT EXISTS "${capstone_wheel}")
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -m pip install --quiet --target "${TWOWORLDS_DOWNLOADS}/${pin}" ${pin}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
set(capstone_library "${CMAKE_BINARY_DIR}/capstone/libcapstone.so.5")
configure_file("${capstone_wheel}/lib/libcapstone.so" "${capstone_library}" COPYONLY)
file(COPY "${capstone_wheel}/include" DESTINATION "${CMAKE_BINARY_DIR}/capstone")

add_library(capstone SHARED IMPORTED GLOBAL)
set_target_properties(capstone PROPERTIES
  IMPORTED_LOCATION "${capstone_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_BINARY_DIR}/capstone/include")
