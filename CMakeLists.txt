cmake_minimum_required(VERSION 3.25)
project(elsewise VERSION 0.1.0 LANGUAGES CXX)

option(ELSEWISE_TESTS "Build the tests and the benchmarks' drivers" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# libstdc++ 12 calls its own deprecated functions.
add_compile_options(-Wall -Wextra -Wno-deprecated-declarations -Wno-missing-field-initializers -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR})

include(cmake/libraries.cmake)
include(cmake/layers.cmake)

# A layer links only what is named here, and so do its tests: the linker keeps includes running one way.
layer(support fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
layer(snapshots support SQLite::SQLite3 OpenSSL::Crypto ${ZSTD})
layer(harness/run snapshots)
layer(harness/dialects run)
layer(harness/doors dialects Boost::headers CURL::libcurl)
layer(harness/replay doors Boost::filesystem)
layer(harness/causal support Eigen3::Eigen Boost::headers ${XGBOOST})
layer(harness/formats dialects causal yaml-cpp ${CSV} ${ZIP} ZLIB::ZLIB)
layer(harness/experiment replay causal yaml-cpp)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS tools/cli/*.cpp)
add_executable(elsewise ${cli_sources})
target_link_libraries(elsewise PRIVATE experiment formats)
target_compile_definitions(elsewise PRIVATE ELSEWISE_VERSION="${PROJECT_VERSION}")
install(TARGETS elsewise)

# A benchmark's C++ driver, tools/benchmarks/NAME.cpp, is built only when bench_NAME is asked for.
file(GLOB drivers CONFIGURE_DEPENDS tools/benchmarks/*.cpp)
foreach(driver ${drivers})
  get_filename_component(name ${driver} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${driver})
  target_link_libraries(bench_${name} PRIVATE experiment formats)
endforeach()
