# The build that tests/fuzz runs on. Unicorn, which is the only C, gets AddressSanitizer alone.
add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address -fno-sanitize-recover=all
  "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=undefined;-fno-sanitize=vptr;-D_GLIBCXX_ASSERTIONS>"
  "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,_core>:-O0>") # optimising the bindings takes minutes
# vp/cpu/known_stack.cpp has the wrapper.
add_link_options(-fsanitize=address,undefined -Wl,--wrap=__asan_handle_no_return)
