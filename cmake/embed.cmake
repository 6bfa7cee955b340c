# Compiles `file` into `target` as `std::string_view nearword::NAME()`, aligned for any array.
function(embed_file target name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [=[
#include <string_view>
asm(R"(.pushsection .rodata
.balign 64
@name@_start: .incbin "@file@"
@name@_end: .popsection)");
extern "C" [[gnu::visibility("hidden")]] const char @name@_start[], @name@_end[];
namespace nearword {
std::string_view @name@() { return {&@name@_start[0], &@name@_end[0]}; }
}
]=])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${source} ${file})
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
