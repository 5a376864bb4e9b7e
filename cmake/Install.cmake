# The installed tree, and the .deb made of it. No installed file holds an absolute path, so the tree can be moved.

include(CMakePackageConfigHelpers)
set(staged ${PROJECT_BINARY_DIR}/staged)

install(TARGETS njvl njvl-shared)
install(TARGETS njvl-runtime ${modules} DESTINATION ${CMAKE_INSTALL_LIBDIR}/njvl)
install(DIRECTORY passes/pipelines examples DESTINATION ${CMAKE_INSTALL_DATADIR}/njvl PATTERN "build*" EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The command, the runtime's archive and the reader of C hold parts of these, whose licences ask for their notices.
foreach(package libintelrdfpmath-dev libyaml-dev libjansson-dev libmd-dev libffi-dev zlib1g-dev llvm-19-dev)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright.${package}
            OPTIONAL)
endforeach()
install(FILES packaging/njvl.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME njvl)

# `njvl experiment` starts this runner, which it finds as it does the modules.
set(runner_dir ${CMAKE_INSTALL_LIBDIR}/njvl/runner)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/experiments ${PROJECT_BINARY_DIR}/runner SYMBOLIC)
install(PROGRAMS experiments/run DESTINATION ${runner_dir})
install(FILES experiments/job.py experiments/measure.py experiments/dumps.py experiments/real_c.py
              experiments/workloads.py DESTINATION ${runner_dir})
install(DIRECTORY experiments/runner experiments/c DESTINATION ${runner_dir} PATTERN __pycache__ EXCLUDE)

add_custom_command(OUTPUT ${staged}/njvl.1
                   COMMAND ${CMAKE_COMMAND} -DNJVL=$<TARGET_FILE:njvl> -DVERSION=${PROJECT_VERSION}
                           -DOUTPUT=${staged}/njvl.1 -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake
                   DEPENDS njvl cmake/ManPage.cmake packaging/njvl.1.in
                   COMMENT "Writing the man page" VERBATIM)
add_custom_target(staged-files ALL DEPENDS ${staged}/njvl.1 njvl-shared)
install(FILES ${staged}/njvl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/njvl)
configure_package_config_file(packaging/njvlConfig.cmake.in ${staged}/njvlConfig.cmake INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(${staged}/njvlConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staged}/njvlConfig.cmake ${staged}/njvlConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pkgconfig_to_prefix ${pkgconfig_to_prefix})
configure_file(packaging/njvl.pc.in ${staged}/njvl.pc @ONLY)
install(FILES ${staged}/njvl.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The njvl project")
set(CPACK_PACKAGE_DESCRIPTION "Reads C and Ballerina's BIR, optimizes them as NJVL with built-in and plug-in passes,
and runs or compiles them with its own x86-64 back end or with LLVM.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps finds the libraries; `njvl build` also runs cc, and the rest is for `njvl experiment`.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | c-compiler, libc6-dev, parallel, python3-yaml, python3-matplotlib, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19, cmake, fonts-dejavu-core, libjansson-dev, pkg-config, openssh-client, rsync")
include(CPack)
