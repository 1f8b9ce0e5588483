IN: generic.single

ERROR: no-method object generic ;
ERROR: inconsistent-next-method method ;

IN: generic.math

ERROR: no-math-method left right generic ;
