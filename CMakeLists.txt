cmake_minimum_required(VERSION 3.25)
project(nearword VERSION 0.2.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")  # assertions stay on: a broken invariant must not judge mail
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(NEARWORD_TESTS "Build the unit tests" OFF)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

# A library of every source file below the current directory, less the program's main. The files of
# a folder compile as one unit, which halves the build and lets them inline each other.
function(add_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  compile_by_folder(${name})
endfunction()

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC would take the files of a unit for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes_itself REGEX "foreach_target")
    if(NOT includes_itself)
      file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
      cmake_path(GET path PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER ${folder} unit)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endif()
  endforeach()
endfunction()

add_subdirectory(milter)
add_subdirectory(classifier)
include(cmake/onnxruntime.cmake)
add_subdirectory(starter)
add_subdirectory(daemon)
if(NEARWORD_TESTS)
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
