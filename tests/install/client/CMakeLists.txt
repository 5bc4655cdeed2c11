cmake_minimum_required(VERSION 3.25)
project(client LANGUAGES CXX)
find_package(twoworlds REQUIRED)

# Each installed header must find all that it includes.
file(GLOB_RECURSE headers "${twoworlds_PREFIX}/include/twoworlds/models/*.h")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(WRITE "${CMAKE_BINARY_DIR}/models.h" ${headers})

add_executable(client client.cpp)
target_include_directories(client PRIVATE "${CMAKE_BINARY_DIR}")
target_link_libraries(client PRIVATE twoworlds::models)
twoworlds_board(client musca musca-a)
