# What find_package(twoworlds) finds. From a wheel, it goes into the Python environment's prefix.
if(SKBUILD)
  set(prefix "${SKBUILD_DATA_DIR}/")
endif()

# One archive, so that no target of Unicorn's has to be exported.
list(TRANSFORM UNICORN_ARCH APPEND -softmmu OUTPUT_VARIABLE parts)
list(APPEND parts vp engine32 engine64 unicorn unicorn-common)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(twoworlds STATIC ${objects})
add_dependencies(twoworlds ${parts})

install(TARGETS twoworlds DESTINATION "${prefix}lib/twoworlds")
install(FILES "${capstone_library}" DESTINATION "${prefix}lib/twoworlds")
install(FILES cmake/twoworlds-config.cmake DESTINATION "${prefix}lib/cmake/twoworlds")
install(FILES vp/library/virtual_board.h DESTINATION "${prefix}include/twoworlds")
install(DIRECTORY vp/base vp/bus vp/debug vp/devices vp/memory
  DESTINATION "${prefix}include/twoworlds/models"
  FILES_MATCHING PATTERN *.h PATTERN observer.h EXCLUDE)

file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
include(CMakePackageConfigHelpers)
write_basic_package_version_file(twoworlds-config-version.cmake
  VERSION ${version} COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_BINARY_DIR}/twoworlds-config-version.cmake"
  DESTINATION "${prefix}lib/cmake/twoworlds")
