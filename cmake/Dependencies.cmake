# The system libraries behind the compiled library, as the target gpuatlas_dependencies.
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)

add_library(gpuatlas_dependencies INTERFACE)
target_link_libraries(gpuatlas_dependencies INTERFACE
                      Threads::Threads ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)
set(compression_libraries archive lzma bz2 zstd lz4 z)
set(linked_names ${compression_libraries} pthread ${CMAKE_DL_LIBS})

if(GPUATLAS_STATIC_RUNTIME)
  target_link_libraries(gpuatlas_dependencies INTERFACE fmt::fmt-header-only)
else()
  target_link_libraries(gpuatlas_dependencies INTERFACE fmt::fmt)
  list(APPEND linked_names fmt)
endif()

# A project that takes this one in chooses its own warnings and runtime.
if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(gpuatlas_dependencies INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
  if(GPUATLAS_STATIC_RUNTIME)
    # Not -static, which breaks loading the GPU driver.
    target_link_options(gpuatlas_dependencies INTERFACE -static-libstdc++ -static-libgcc)
  endif()
endif()

foreach(name IN LISTS compression_libraries)
  if(GPUATLAS_STATIC_RUNTIME)
    find_library(GPUATLAS_LIB_${name} NAMES lib${name}.a ${name} REQUIRED)
  else()
    find_library(GPUATLAS_LIB_${name} NAMES ${name} REQUIRED)
  endif()
  target_link_libraries(gpuatlas_dependencies INTERFACE ${GPUATLAS_LIB_${name}})
endforeach()
