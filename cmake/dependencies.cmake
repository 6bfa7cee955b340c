find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Loading shared C++ libraries takes longer than judging a message, which matters when a delivery
# agent runs `check` for each. The Debian package turns this off, to get their security updates.
option(NEARWORD_STATIC "Link the larger libraries statically where that is possible" ON)
if(NEARWORD_STATIC)
  set(Boost_USE_STATIC_LIBS ON)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(ICU REQUIRED COMPONENTS uc i18n data)
find_package(SQLite3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)
find_library(MIMETIC mimetic REQUIRED)
pkg_check_modules(highway REQUIRED libhwy)  # headers only: see classifier/support/simd.hpp
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(curl REQUIRED libcurl)  # headers only: loading it would slow every start
