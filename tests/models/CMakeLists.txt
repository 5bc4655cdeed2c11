find_package(GTest REQUIRED)

file(GLOB benches CONFIGURE_DEPENDS *.cpp)
add_executable(benches ${benches})
target_link_libraries(benches PRIVATE vp GTest::gtest)
# Compiling takes far longer than running, so names must be unique across the files.
set_target_properties(benches PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(benches PRIVATE -O0)
