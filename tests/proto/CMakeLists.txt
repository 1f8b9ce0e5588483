cofactor_test(proto_test GLOB *_test.cpp LINK cofactor_synthetic deps::zlib)
target_compile_definitions(proto_test PRIVATE PROTO_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
