# What users link with: the command's exports, and libnjvl.so. Our sources keep their short names. Only symbols that
# start with njvl_ are visible, and WriteInterface.cmake gives such a one to all that the public headers declare.

file(GLOB_RECURSE interface_sources CONFIGURE_DEPENDS include/* base/*.h ir/*.h ir/*.def passes/*.h frontends/*.h
     frontends/*.def)
add_custom_command(OUTPUT ${generated}/interface.stamp
                   BYPRODUCTS ${generated}/renames.txt ${generated}/aliases.txt ${generated}/roots.txt
                   COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DHEADERS=${PROJECT_BINARY_DIR}/include
                           -DLISTS=${generated} -P ${PROJECT_SOURCE_DIR}/cmake/WriteInterface.cmake
                   DEPENDS ${interface_sources} cmake/WriteInterface.cmake
                   COMMENT "Writing the public headers" VERBATIM)
add_custom_target(interface DEPENDS ${generated}/interface.stamp)
file(CONFIGURE OUTPUT ${generated}/exports.txt CONTENT "{ njvl_*; };\n")
file(CONFIGURE OUTPUT ${generated}/visible.txt CONTENT "{ global: njvl_*; local: *; };\n")

# Loading these and libgcc as shared libraries would add a quarter to the time that a small program takes to compile.
foreach(library yaml jansson md ffi z)
    find_library(${library}_ARCHIVE lib${library}.a REQUIRED)
    list(APPEND system_archives ${${library}_ARCHIVE})
endforeach()

# A program that loads plug-ins. It holds the whole library, so it starts no slower than one that loads none.
function(njvl_add_host name)
    add_executable(${name} ${ARGN})
    add_dependencies(${name} interface)
    set_target_properties(${name} PROPERTIES LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,libnjvl,njvl-runtime"
                                             LINK_DEPENDS ${generated}/aliases.txt)
    target_link_options(${name} PRIVATE LINKER:@${generated}/aliases.txt LINKER:--dynamic-list=${generated}/exports.txt)
    target_link_libraries(${name} PRIVATE libnjvl ${system_archives})
    target_link_options(${name} PRIVATE LINKER:--as-needed -static-libgcc)
endfunction()

# The shared library is made of the same objects. An alias would not do here: a program may take its own copy of a
# constant such as MACHINE, and the library's code has to follow it there.
foreach(archive libnjvl njvl-runtime)
    add_custom_command(OUTPUT ${generated}/${archive}-renamed.a
                       COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${generated}/renames.txt $<TARGET_FILE:${archive}>
                               ${generated}/${archive}-renamed.a
                       DEPENDS ${archive} ${generated}/renames.txt
                       COMMENT "Prefixing the symbols of ${archive}" VERBATIM)
    list(APPEND renamed_archives ${generated}/${archive}-renamed.a)
endforeach()
add_library(njvl-shared SHARED ${renamed_archives})
add_dependencies(njvl-shared interface)
set_target_properties(njvl-shared PROPERTIES OUTPUT_NAME njvl LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                             LINK_DEPENDS ${generated}/roots.txt)
target_link_options(njvl-shared PRIVATE LINKER:@${generated}/roots.txt LINKER:--version-script=${generated}/visible.txt
                    LINKER:-Bsymbolic-functions)
target_link_libraries(njvl-shared PRIVATE ${renamed_archives} ${system_libraries})
