IN: memory

: compact-gc ( -- ) gc ;
