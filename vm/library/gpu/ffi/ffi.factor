! The functions of gpu/api/cofactor_gpu.h, which documents them.
USING: alien.c-types alien.syntax ;
IN: gpu.ffi

FUNCTION: c-string cofactor_gpu_last_error ( )
FUNCTION: long cofactor_gpu_release ( long handle )
FUNCTION: long cofactor_gpu_device_count ( )
FUNCTION: long cofactor_gpu_default_stream ( long device )
FUNCTION: long cofactor_gpu_device_property ( long stream, long property )
FUNCTION: long cofactor_gpu_device_name ( long stream, void* name, long size )
FUNCTION: long cofactor_gpu_trim_pool ( long stream )
FUNCTION: long cofactor_gpu_limit_pool ( long stream, long bytes )
FUNCTION: long cofactor_gpu_begin_deferral ( )
FUNCTION: long cofactor_gpu_end_deferral ( )
FUNCTION: long cofactor_gpu_create_stream ( long stream )
FUNCTION: long cofactor_gpu_record_event ( long stream )
FUNCTION: long cofactor_gpu_follow_event ( long stream, long event )
FUNCTION: long cofactor_gpu_elapsed ( long start, long end, void* seconds )
FUNCTION: long cofactor_gpu_wait ( long stream_or_event, long microseconds )
FUNCTION: long cofactor_gpu_begin_capture ( long stream )
FUNCTION: long cofactor_gpu_end_capture ( long capture )
FUNCTION: long cofactor_gpu_replay ( long stream, long graph )
FUNCTION: long cofactor_gpu_empty ( long stream, long type, void* shape, long rank )
FUNCTION: long cofactor_gpu_map ( long stream, long type, void* host, long count )
FUNCTION: long cofactor_gpu_unmap ( long array )
FUNCTION: long cofactor_gpu_type ( long array )
FUNCTION: long cofactor_gpu_layout ( long array, void* shape, void* strides )
FUNCTION: long cofactor_gpu_slice ( long array, long axis, void* ends, long step )
FUNCTION: long cofactor_gpu_index ( long array, long axis, long index )
FUNCTION: long cofactor_gpu_permute ( long array, void* axes, long rank )
FUNCTION: long cofactor_gpu_broadcast ( long array, void* shape, long rank )
FUNCTION: long cofactor_gpu_view ( long array, long type )
FUNCTION: long cofactor_gpu_reshape ( long stream, long array, void* shape, long rank )
FUNCTION: long cofactor_gpu_upload ( long stream, long array, void* host, long bytes )
FUNCTION: long cofactor_gpu_download ( long stream, long array, void* host, long bytes )
FUNCTION: long cofactor_gpu_load_npy ( long stream, c-string path )
FUNCTION: long cofactor_gpu_save_npy ( long stream, long array, c-string path )
FUNCTION: long cofactor_gpu_encode ( long type, void* value, void* host, long offset )
FUNCTION: double cofactor_gpu_half_value ( ushort bits )
FUNCTION: long cofactor_gpu_apply ( long stream, long operation, void* inputs, long count,
    long output )
FUNCTION: long cofactor_gpu_generate ( long stream, long array, long fill, ulong seed,
    void* bounds )
FUNCTION: long cofactor_gpu_matrix_product ( long stream, long left, long right )
FUNCTION: long cofactor_gpu_create_signature ( long options )
FUNCTION: long cofactor_gpu_add_parameter ( long signature, c-string name, long type, long flags )
FUNCTION: long cofactor_gpu_create_elementwise ( long signature, c-string name, c-string expression,
    c-string preamble )
FUNCTION: long cofactor_gpu_run_elementwise ( long stream, long kernel, void* arguments,
    long count )
FUNCTION: long cofactor_gpu_create_reduction ( long signature, c-string name, c-string map,
    c-string reduce, c-string neutral, c-string preamble )
FUNCTION: long cofactor_gpu_create_scan ( c-string name, c-string combine, c-string preamble )
FUNCTION: long cofactor_gpu_reduce ( long stream, long kernel, void* arguments, long count,
    void* axes, long axis_count, long type, long output )
FUNCTION: long cofactor_gpu_scan ( long stream, long kernel, long input, void* axes,
    long axis_count, long type, long output )
FUNCTION: long cofactor_gpu_compile ( long stream, c-string source, c-string name )
FUNCTION: long cofactor_gpu_launch ( long stream, long kernel, void* shape, void* arguments,
    long count )
FUNCTION: long cofactor_gpu_occupancy ( long stream, long kernel, long threads, long shared_bytes,
    void* occupancy )
FUNCTION: long cofactor_gpu_shortlist ( void* occupancies, long count, double slack, void* plans )
FUNCTION: long cofactor_gpu_open_log ( c-string path, c-string search, long maximize )
FUNCTION: long cofactor_gpu_log_plan ( long log, c-string description, double occupancy,
    void* value )
FUNCTION: long cofactor_gpu_log_feature ( long log, c-string name, void* value )
FUNCTION: long cofactor_gpu_kmeans_start ( long stream, long points, void* settings )
FUNCTION: long cofactor_gpu_kmeans_advance ( long run, void* progress )
FUNCTION: long cofactor_gpu_kmeans_cost ( long run, void* cost )
FUNCTION: long cofactor_gpu_kmeans_centroids ( long run )
FUNCTION: long cofactor_gpu_kmeans_labels ( long run )
FUNCTION: long cofactor_gpu_collection_due ( )
FUNCTION: void cofactor_gpu_finalize ( long handle )
