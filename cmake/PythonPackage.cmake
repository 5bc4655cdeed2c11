# The extension module, and all else that goes into the wheel's `twoworlds` folder.
find_package(pybind11 CONFIG REQUIRED)
file(GLOB bindings CONFIGURE_DEPENDS vp/python/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${bindings})
target_link_libraries(_core PRIVATE vp)
target_link_options(_core PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(_core PROPERTIES
  INSTALL_RPATH "$ORIGIN" UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY vp)

# With these two libraries in it, the wheel needs no system package but Python.
install(TARGETS _core
  RUNTIME_DEPENDENCIES PRE_INCLUDE_REGEXES systemc boost_context PRE_EXCLUDE_REGEXES .
  DESTINATION twoworlds)
install(FILES "${capstone_library}" DESTINATION twoworlds)

set(clutter PATTERN __pycache__ EXCLUDE PATTERN .ipynb_checkpoints EXCLUDE)
install(DIRECTORY harness/twoworlds/ experiments notebooks DESTINATION twoworlds ${clutter})
install(DIRECTORY hypervisor/ DESTINATION twoworlds/firmware)
file(GLOB boards CONFIGURE_DEPENDS vp/*/*.toml)
install(FILES ${boards} DESTINATION twoworlds/boards)
include(cmake/FreeRTOS.cmake)

if(TWOWORLDS_PREBUILT)
  install(CODE "execute_process(COMMAND [[${Python_EXECUTABLE}]] -B -m twoworlds._prebuilt
    WORKING_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
endif()
