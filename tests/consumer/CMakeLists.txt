# An outside project, with its own Eigen and its own flags.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

set(DMX_FROM package CACHE STRING "How to get dmx: package, subdirectory or fetch")
set(CMAKE_DISABLE_FIND_PACKAGE_Python ON)
set(CMAKE_DISABLE_FIND_PACKAGE_pybind11 ON)
cmake_path(SET checkout NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")

if(DMX_FROM STREQUAL "subdirectory")
  add_subdirectory("${checkout}" dmx)
elseif(DMX_FROM STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(dmx SOURCE_DIR "${checkout}")
  FetchContent_MakeAvailable(dmx)
else()
  find_package(dmx 0.1 REQUIRED)
endif()
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE dmx::dmx Eigen3::Eigen)

add_executable(serve "${checkout}/examples/serve/serve.cpp")
target_link_libraries(serve PRIVATE dmx::dmx)

# Each public header compiles alone, with no warning, and only the adapter needs Eigen.
add_library(headers OBJECT)
target_link_libraries(headers PRIVATE dmx::dmx)
target_compile_options(headers PRIVATE -O0 -fno-fast-math -Wall -Wextra -Wpedantic -Wshadow -Werror)
set_target_properties(headers PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
file(GLOB names RELATIVE "${checkout}/cpp/include/dmx" "${checkout}/cpp/include/dmx/*.hpp")
foreach(name IN LISTS names)
  file(CONFIGURE OUTPUT "alone/${name}.cpp" CONTENT "#include <dmx/${name}>\n")
  target_sources(headers PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp")
endforeach()
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/alone/eigen.hpp.cpp" PROPERTIES
  COMPILE_OPTIONS "-isystem$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>")
