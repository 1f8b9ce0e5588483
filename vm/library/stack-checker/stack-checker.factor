USING: arrays effects kernel primitives ;
IN: stack-checker

: infer ( quot -- effect ) (infer) [ [ "x" <array> ] bi@ ] dip <terminated-effect> ;
