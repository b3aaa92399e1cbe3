# Each example checks its own result, so each is also a test.
foreach(example demo tour)
  add_executable(lanewise-${example} ${example}.cpp)
  target_link_libraries(lanewise-${example} PRIVATE lanewise::lanewise)
  add_test(NAME example.${example} COMMAND lanewise-${example})
  set_tests_properties(example.${example} PROPERTIES LABELS cpu)
endforeach()

if(LANEWISE_CUDA)
  add_executable(lanewise-auto-exposure auto_exposure.cu)
  target_link_libraries(lanewise-auto-exposure PRIVATE lanewise::lanewise)
  add_test(NAME example.auto_exposure COMMAND lanewise-auto-exposure)
  set_tests_properties(example.auto_exposure PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()
