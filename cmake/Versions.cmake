# The oldest tools that can build Tumult. docs/building.md lists them.

function(tumult_require name found least)
  if(found VERSION_LESS least)
    message(FATAL_ERROR "Tumult needs ${name} ${least} or later, but found ${found}. "
                        "environment.yml installs current tools without root.")
  endif()
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  tumult_require(GCC ${CMAKE_CXX_COMPILER_VERSION} 11)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  tumult_require(Clang ${CMAKE_CXX_COMPILER_VERSION} 14)
endif()
