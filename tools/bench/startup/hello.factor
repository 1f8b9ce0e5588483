USING: io ;

"Hello, world" print
