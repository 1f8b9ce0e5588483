! Calls cuBLAS and the driver through the FFI, without the gpu vocabularies.
USING: alien alien.c-types alien.data alien.libraries alien.syntax kernel math
tools.profiler.sampling ;
IN: tests.tracer.cublas

<<
"cublas" "libcublas.so.13" cdecl add-library
"cuda" "libcuda.so.1" cdecl add-library
>>

LIBRARY: cuda
FUNCTION: int cuMemAlloc_v2 ( void* address, size_t bytes )

LIBRARY: cublas
FUNCTION: int cublasCreate_v2 ( void* handle )
FUNCTION: int cublasSscal_v2 ( void* handle, int count, void* factor, void* values, int stride )

: allocate ( bytes -- address ) f void* <ref> [ swap cuMemAlloc_v2 0 assert= ] keep void* deref ;

: <cublas> ( -- handle ) f void* <ref> [ cublasCreate_v2 0 assert= ] keep void* deref ;

:: scale-25 ( handle values -- )
    25 [ handle 1000 2.0 alien.c-types:float <ref> values 1 cublasSscal_v2 0 assert= ] times ;

: main ( -- ) <cublas> 4000 allocate "scaling" [ scale-25 ] with-label ;

MAIN: main
