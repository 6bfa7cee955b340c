add_component(daemon)
target_compile_definitions(daemon PRIVATE NEARWORD_VERSION="${PROJECT_VERSION}")
target_link_libraries(daemon
  PUBLIC classifier milter Boost::json
  PRIVATE CLI11::CLI11 PkgConfig::zstd SQLite::SQLite3)
include(web/assets.cmake)

add_executable(nearword main.cpp)
target_link_libraries(nearword PRIVATE daemon)
if(NEARWORD_STATIC AND fmt_VERSION_MAJOR EQUAL 9)
  target_link_libraries(daemon PRIVATE spdlog::spdlog_header_only)  # toml++ is so by default
  target_sources(nearword PRIVATE static_fmt.cpp)
  target_link_options(nearword PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
else()
  target_link_libraries(daemon PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus)
endif()
set_target_properties(nearword PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
