# Run by `cmake --install`: the config, and the files that name the program.

set(unit_folder "${CMAKE_INSTALL_PREFIX}/lib/systemd/system")
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  set(unit_folder /lib/systemd/system)  # where Debian 12's packaging tools look
endif()
cmake_path(ABSOLUTE_PATH program_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
cmake_path(ABSOLUTE_PATH data_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")

macro(install_naming_program name type destination)
  file(READ "${source_folder}/${name}" text)
  string(REPLACE "/usr/bin/nearword" "${program_folder}/nearword" text "${text}")
  file(WRITE "${build_folder}/${name}" "${text}")
  file(INSTALL "${build_folder}/${name}" TYPE ${type} DESTINATION "${destination}")
endmacro()

file(GLOB units RELATIVE "${source_folder}" "${source_folder}/systemd/nearword*")
foreach(unit IN LISTS units)
  install_naming_program(${unit} FILE "${unit_folder}")
endforeach()
foreach(script nearword-learn nearword-verdict)
  install_naming_program(etc/dovecot/nearword/${script} PROGRAM
                         "${data_folder}/nearword/dovecot/nearword")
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
