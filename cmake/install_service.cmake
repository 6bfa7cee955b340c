# Run by `cmake --install`: the systemd units and the config.

set(unit_folder "${CMAKE_INSTALL_PREFIX}/lib/systemd/system")
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  set(unit_folder /lib/systemd/system)  # where Debian 12's packaging tools look
endif()
cmake_path(ABSOLUTE_PATH program_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
file(GLOB units RELATIVE "${source_folder}" "${source_folder}/systemd/nearword*")
foreach(unit IN LISTS units)
  file(READ "${source_folder}/${unit}" text)
  string(REPLACE "/usr/bin/nearword" "${program_folder}/nearword" text "${text}")
  file(WRITE "${build_folder}/${unit}" "${text}")
  file(INSTALL "${build_folder}/${unit}" DESTINATION "${unit_folder}")
endforeach()

# The program reads /etc, but an install into a private prefix must not write there.
set(config_folder "${CMAKE_INSTALL_PREFIX}/etc/nearword")
if(CMAKE_INSTALL_PREFIX MATCHES "^/(usr|usr/local|opt/.*)$")
  set(config_folder /etc/nearword)
endif()
file(MAKE_DIRECTORY "$ENV{DESTDIR}${config_folder}/conf.d")
if(EXISTS "$ENV{DESTDIR}${config_folder}/nearword.toml")
  message(STATUS "Keeping: $ENV{DESTDIR}${config_folder}/nearword.toml")
else()
  file(INSTALL "${source_folder}/etc/nearword.toml" DESTINATION "${config_folder}")
endif()
