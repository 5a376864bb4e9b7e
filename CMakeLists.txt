cmake_minimum_required(VERSION 3.25)
project(njvl VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A framework for research on compiler optimization, with no jumps and versioned locations")

option(NJVL_WERROR "Treat warnings as errors" OFF)
option(NJVL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NJVL_LIBFUZZER "Build the libFuzzer targets of tests/fuzz, with sanitizers; needs clang" OFF)
option(NJVL_LLVM "Build the LLVM back end, if LLVM 19 is installed" ON)
option(NJVL_GRAPHVIZ "Build graph layout, if Graphviz is installed" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(generated ${PROJECT_BINARY_DIR}/generated)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(MD REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)

add_compile_definitions(_GNU_SOURCE)
# One set of objects serves the command, libnjvl.so and the modules. The linker takes back what the command does not need.
add_compile_options(-fPIC -fno-semantic-interposition)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $<$<BOOL:${NJVL_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${generated})

if(NJVL_SANITIZE OR NJVL_LIBFUZZER)
    set(sanitizers -fsanitize=address,undefined)
    add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer
                        $<$<BOOL:${NJVL_LIBFUZZER}>:-fsanitize=fuzzer-no-link>)
    add_link_options(${sanitizers})
endif()

include(cmake/Runtime.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     ir/*.c passes/*.c backends/*.c frontends/*.c driver/*.c viz/*.c fuzz/*.c)
file(GLOB_RECURSE llvm_sources CONFIGURE_DEPENDS backends/llvm/*.c)
file(GLOB_RECURSE llvm_reader_sources CONFIGURE_DEPENDS frontends/llvm/*.c)
file(GLOB_RECURSE graphviz_sources CONFIGURE_DEPENDS viz/graphviz*.c)
list(REMOVE_ITEM library_sources ${runtime_sources} ${llvm_sources} ${llvm_reader_sources} ${graphviz_sources})
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
include(cmake/Generated.cmake)
add_library(libnjvl STATIC ${library_sources})
add_dependencies(libnjvl generated-files)
set_target_properties(libnjvl PROPERTIES OUTPUT_NAME njvl)
set(system_libraries PkgConfig::YAML PkgConfig::JANSSON PkgConfig::MD PkgConfig::FFI PkgConfig::ZLIB m)
target_link_libraries(libnjvl PUBLIC njvl-runtime ${system_libraries})

include(cmake/Interface.cmake)
njvl_add_host(njvl ${command_sources})

include(cmake/Modules.cmake)
include(cmake/Install.cmake)
enable_testing()
add_subdirectory(tests)
