find_package(Protobuf REQUIRED)
cofactor_find_static(deps::protobuf protobuf-lite)

# cofactor_protobuf(TARGET SCHEMA) compiles a schema of the current folder for TARGET alone. The
# target cofactor_schemas generates every such header, for tools that read sources without building.
add_custom_target(cofactor_schemas)
function(cofactor_protobuf target schema)
  get_filename_component(folder ${schema} ABSOLUTE)
  get_filename_component(folder ${folder} DIRECTORY)
  get_filename_component(name ${schema} NAME_WE)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  add_custom_command(OUTPUT ${out}/${name}.pb.cc ${out}/${name}.pb.h
                     COMMAND ${Protobuf_PROTOC_EXECUTABLE} -I${folder} --cpp_out=${out} ${name}.proto
                     DEPENDS ${schema} VERBATIM)
  add_custom_target(${target}_schema DEPENDS ${out}/${name}.pb.cc ${out}/${name}.pb.h)
  add_dependencies(${target} ${target}_schema)
  add_dependencies(cofactor_schemas ${target}_schema)
  target_sources(${target} PRIVATE ${out}/${name}.pb.cc)
  set_source_files_properties(${out}/${name}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(${target} SYSTEM PRIVATE ${out})
  target_link_libraries(${target} PRIVATE deps::protobuf Threads::Threads)
endfunction()

cofactor_library(cofactor_proto LAYER proto GLOB *.cpp)
target_link_libraries(cofactor_proto PRIVATE deps::zstd deps::zlib)
cofactor_protobuf(cofactor_proto cprof.proto)
