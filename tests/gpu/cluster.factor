! For peers_test.py. Arguments: a folder with points.npy and start.npy, a method, a limit on updates.
USING: accessors assocs command-line gpu.arrays gpu.kmeans io.directories kernel math.parser
namespaces sequences ;
IN: gpu.tests.cluster

CONSTANT: methods H{ { "fastest" +fastest+ } { "lloyd" +brute-force+ } { "yinyang" +yinyang+ } }

:: cluster ( method updates -- )
    "points.npy" load-npy "start.npy" load-npy :> ( points start )
    points start shape first <kmeans>
        start >>start 0 >>tolerance method methods at >>method updates string>number >>max-updates
    kmeans "labels.npy" save-npy "centroids.npy" save-npy ;

: main ( -- ) command-line get first3 '[ _ _ cluster ] with-directory ;

MAIN: main
