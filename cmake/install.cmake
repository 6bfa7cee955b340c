install(TARGETS nearword)
install(FILES docs/man/nearword.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
install(FILES docs/man/nearword.toml.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES etc/completion/nearword.bash RENAME nearword
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES etc/nearword.sysusers RENAME nearword.conf DESTINATION lib/sysusers.d)
install(FILES etc/nearword.tmpfiles RENAME nearword.conf DESTINATION lib/tmpfiles.d)
install(DIRECTORY etc/dovecot etc/postfix etc/prometheus etc/samples
        DESTINATION ${CMAKE_INSTALL_DATADIR}/nearword PATTERN nearword-learn EXCLUDE
        PATTERN nearword-verdict EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN man EXCLUDE)

# The rest depends on the prefix, which `cmake --install --prefix` may still change.
install(CODE "
  set(source_folder [[${PROJECT_SOURCE_DIR}]])
  set(build_folder [[${PROJECT_BINARY_DIR}]])
  set(data_folder [[${CMAKE_INSTALL_DATADIR}]])
  set(program_folder [[${CMAKE_INSTALL_BINDIR}]])")
install(SCRIPT cmake/install_service.cmake)
