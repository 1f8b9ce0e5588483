USING: classes.tuple primitives ;
IN: classes.error

PREDICATE: error-class < tuple-class "error" (word-flag?) ;
