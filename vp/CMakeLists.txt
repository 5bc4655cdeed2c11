add_subdirectory(cpu/unicorn)

file(GLOB sources CONFIGURE_DEPENDS
  board/*.cpp bus/*.cpp cpu/*.cpp cpu/a9/*.cpp cpu/a9/*/*.cpp cpu/a53/*.cpp cpu/a53/*/*.cpp
  cpu/cortex_a/*.cpp cpu/m33/*.cpp debug/*.cpp devices/*.cpp juno/*.cpp library/*.cpp
  memory/*.cpp musca_a/*.cpp zynq7000/*.cpp)
add_library(vp STATIC ${sources})
target_include_directories(vp PUBLIC .)
target_compile_definitions(vp PUBLIC SC_INCLUDE_DYNAMIC_PROCESSES)
target_compile_options(vp PUBLIC ${WARNINGS})
target_link_libraries(vp PUBLIC PkgConfig::SystemC Boost::context OpenSSL::Crypto
  PRIVATE engine capstone)
# SystemC's headers take longer than our code, and a core's files gain from being inlined together.
# So each folder is compiled as one unit, and names must be unique across its files.
set_target_properties(vp PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  file(RELATIVE_PATH path "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
  get_filename_component(folder "${path}" DIRECTORY)
  string(MAKE_C_IDENTIFIER "${folder}" group)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
endforeach()
