cmake_minimum_required(VERSION 3.24)
project(serve LANGUAGES CXX)

find_package(dmx REQUIRED)
add_executable(serve serve.cpp)
target_link_libraries(serve PRIVATE dmx::dmx)
