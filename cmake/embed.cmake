# embed_file() compiles a file into a target as `std::string_view nearword::NAME()`, aligned for any
# array. Run with -P, this same file writes that source.
function(embed_file target name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  add_custom_command(OUTPUT ${source} DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${source})
endfunction()

# Compiles the text files below `folder` into `target`, as a function `nearword::NAME()` that returns
# a std::map from each relative path to the content.
function(embed_folder target name folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  list(FILTER files EXCLUDE REGEX "(^|/)\\.|~$")
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${file})
    file(READ ${folder}/${file} content)
    string(APPEND entries "{\"${file}\", R\"embedded(${content})embedded\"},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include <map>
#include <string_view>
namespace nearword {
std::map<std::string_view, std::string_view> @name@() { return {@entries@}; }
}
]=])
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(SHA256 ${INPUT} digest)  # a compiler cache sees only the source, so that must change too
  file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [=[
#include <string_view>
static_assert(true, "@digest@");
asm(R"(.pushsection .rodata
.balign 64
@NAME@_start: .incbin "@INPUT@"
@NAME@_end: .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char @NAME@_start[], @NAME@_end[];
namespace nearword {
std::string_view @NAME@() { return {&@NAME@_start[0], &@NAME@_end[0]}; }
}
]=])
endif()
