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

# A library of every source file below the current directory, less the program's main.
function(add_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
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
