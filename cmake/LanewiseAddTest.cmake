# lanewise_add_test(NAME name COMMAND program [argument...] [SIZES size...] [SANITIZE] [WORKING_DIRECTORY folder])
#
# Adds a test `name.SIZE` for each subgroup size, which runs the program with Lanewise as its only driver. The program
# may be the name of a target, and the sizes are 32 and 64 unless given. With SANITIZE, a finding fails the test.
function(lanewise_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg SANITIZE "NAME;WORKING_DIRECTORY" "COMMAND;SIZES")
  if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "lanewise_add_test takes NAME and COMMAND, and may take SIZES, SANITIZE and WORKING_DIRECTORY")
  endif()
  if(NOT DEFINED arg_SIZES)
    set(arg_SIZES 32 64)
  endif()
  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  # Each word goes in brackets, because expanding the list would drop an empty one and split one that has a semicolon.
  set(command "")
  foreach(word IN LISTS arg_COMMAND)
    if(command STREQUAL "" AND TARGET "${word}")
      set(word "$<TARGET_FILE:${word}>")
    endif()
    string(APPEND command " [=====[${word}]=====]")
  endforeach()

  foreach(size IN LISTS arg_SIZES)
    if(NOT size MATCHES "^(4|8|16|32|64|128)$")
      message(FATAL_ERROR "lanewise_add_test: a size is '${size}'; it must be 4, 8, 16, 32, 64 or 128")
    endif()
    set(options --subgroup-size ${size})
    if(arg_SANITIZE)
      list(APPEND options --sanitize)
    endif()
    set(test "${arg_NAME}.${size}")
    cmake_language(EVAL CODE "add_test(NAME \"\${test}\" COMMAND Lanewise::command exec \${options} -- ${command})")
    # A program that never ran on Lanewise has tested nothing, so the warning that says so fails the test.
    set_tests_properties("${test}" PROPERTIES LABELS lanewise WORKING_DIRECTORY "${arg_WORKING_DIRECTORY}"
                         FAIL_REGULAR_EXPRESSION "none of its work ran there;lanewise: nothing was checked")
  endforeach()
endfunction()
