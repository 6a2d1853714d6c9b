# Every build compiles the target, so that it cannot rot. Only the fuzz preset can link it.
add_library(fuzz_deck_body OBJECT deck.cpp)
target_link_libraries(fuzz_deck_body PUBLIC tumult)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_deck)
  target_link_libraries(fuzz_deck PRIVATE fuzz_deck_body tumult -fsanitize=fuzzer)
endif()
