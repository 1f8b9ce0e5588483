USING: kernel ;
IN: compiler.units

! Definitions take effect at once and compile when first called, so a unit has nothing to do.
: with-compilation-unit ( quot -- ) call ; inline

: with-nested-compilation-unit ( quot -- ) call ; inline
