USING: formatting kernel math prettyprint sequences ;

10 <iota> [ sq ] map [ even? ] filter
[ . ] [ [ length ] [ sum ] bi "%d squares add up to %5d\n" printf ] bi
