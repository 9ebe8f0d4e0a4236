# The package gpuatlas, in this folder of the build tree. The extension is its __init__, so no Python code runs.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/gpuatlas)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(gpuatlas_python NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN gpuatlas ${sources})
set_target_properties(gpuatlas_python PROPERTIES OUTPUT_NAME __init__ LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
gpuatlas_unity(gpuatlas_python)
target_link_libraries(gpuatlas_python PRIVATE gpuatlas_library)
# Its own C++ runtime, zlib and zstd must not meet those of other modules.
target_link_options(gpuatlas_python PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# See standard_streams.cpp.
target_link_options(gpuatlas_python PRIVATE LINKER:--wrap=stdin,--wrap=stdout,--wrap=stderr)
set_source_files_properties(standard_streams.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

nanobind_add_stub(gpuatlas_stub MODULE gpuatlas OUTPUT ${package}/__init__.pyi MARKER_FILE ${package}/py.typed
                  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS gpuatlas_python)

if(SKBUILD)
  install(TARGETS gpuatlas_python DESTINATION gpuatlas)
  install(FILES ${package}/__init__.pyi ${package}/py.typed DESTINATION gpuatlas)
endif()
