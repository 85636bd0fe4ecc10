# clsweep_embed(TARGET FUNCTION FILES...) defines `std::string_view clsweep::FUNCTION(path)`, which
# returns the text of one of the files by its path from the current folder.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(clsweep_embed target function)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(code "#include <stdexcept>\n#include <string>\n#include <string_view>\n")
string(APPEND code "namespace clsweep {\nstd::string_view ${FUNCTION}(std::string_view path) {\n")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(LENGTH "${text}" length)
  string(APPEND code "if (path == \"${file}\") return")
  # MSVC takes at most 16,380 bytes in one literal.
  foreach(start RANGE 0 ${length} 16000)
    string(SUBSTRING "${text}" ${start} 16000 piece)
    string(APPEND code " R\"embedded(${piece})embedded\"")
  endforeach()
  string(APPEND code ";\n")
endforeach()
string(APPEND code "throw std::logic_error(std::string(path) + \" is not embedded\");\n}\n}\n")
file(WRITE ${OUTPUT} "${code}")
