# Uses the library as other projects do: from plain g++, installed, and as a subdirectory.

# A test that configures, builds and runs the consumer with the given options.
function(add_consumer_test name)
  add_test(NAME package.${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR} --build-noclean
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}"
      "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}" ${ARGN}
    --test-command consumer)
  set_tests_properties(package.${name} PROPERTIES LABELS cpu)
endfunction()

# This one is also the build without a toolkit.
add_consumer_test(add_subdirectory -DLANEWISE_SOURCE=${PROJECT_SOURCE_DIR} -DLANEWISE_CUDA=OFF
  -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)

# Installs this very build, so where it has CUDA, a project without the CUDA language links against it.
if(LANEWISE_INSTALL)
  set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
  add_test(NAME package.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
  set_tests_properties(package.install PROPERTIES LABELS cpu FIXTURES_SETUP installed)
  add_consumer_test(find_package -DCMAKE_PREFIX_PATH=${prefix})
  set_tests_properties(package.find_package PROPERTIES FIXTURES_REQUIRED installed)
endif()

set(check_syntax ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include)

file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/lanewise/*.hpp)
foreach(header IN LISTS public_headers)
  get_filename_component(name ${header} NAME_WE)
  add_test(NAME package.header_stands_alone.${name}
    COMMAND ${check_syntax} -Wall -Wextra -Wpedantic -Wconversion -Werror -include ${header} -x c++ /dev/null)
  set_tests_properties(package.header_stands_alone.${name} PROPERTIES LABELS cpu)
endforeach()

function(add_misuse_test name message)
  string(TOUPPER ${name} macro)
  add_test(NAME package.compile_error.${name}
    COMMAND ${check_syntax} -D${macro} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)
  set_tests_properties(package.compile_error.${name} PROPERTIES LABELS cpu PASS_REGULAR_EXPRESSION ${message})
endfunction()

add_misuse_test(struct_as_key "Keys must be integers or floats")
add_misuse_test(owning_value "must be trivially copyable")
add_misuse_test(narrow_index "Indices must be integers of 32 or 64 bits")
add_misuse_test(narrow_offsets "Offsets, heads and counts must be integers")
add_misuse_test(read_only_keys "no matching function")
