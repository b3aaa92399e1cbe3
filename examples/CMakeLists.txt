# Each example checks its own result, so each is also a test.
foreach(example demo tour)
  add_executable(lanewise-${example} ${example}.cpp)
  target_link_libraries(lanewise-${example} PRIVATE lanewise::lanewise)
  add_test(NAME example.${example} COMMAND lanewise-${example})
  set_tests_properties(example.${example} PROPERTIES LABELS cpu)
endforeach()
