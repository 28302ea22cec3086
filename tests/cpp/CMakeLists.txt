file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dmx-tests ${sources})
dmx_set_options(dmx-tests)
dmx_use_internals(dmx-tests ${lowest})
target_include_directories(dmx-tests SYSTEM PRIVATE "${dmx_SOURCE_DIR}/cpp/third_party/doctest")
# The tests' own arithmetic needs no speed, and Eigen compiles far sooner so.
target_compile_options(dmx-tests PRIVATE -O1)
target_link_libraries(dmx-tests PRIVATE dmx-trials)
add_test(NAME dmx-tests COMMAND dmx-tests)
