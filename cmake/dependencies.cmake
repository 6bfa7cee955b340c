find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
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
pkg_check_modules(acl REQUIRED IMPORTED_TARGET libacl)
pkg_check_modules(cares REQUIRED IMPORTED_TARGET libcares)
pkg_check_modules(psl REQUIRED IMPORTED_TARGET libpsl)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Headers only: see classifier/support/late_library.hpp.
pkg_check_modules(late REQUIRED libarchive libcrypto>=3 libcurl libpq libsystemd)
include_directories(SYSTEM ${late_INCLUDE_DIRS})
