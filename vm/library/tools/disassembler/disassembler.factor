! Code is compiled as it is reached, so run a word before asking for its code.
USING: accessors io kernel primitives sequences words ;
IN: tools.disassembler

: disassemble ( word -- )
    dup (disassemble)
    [ name>> " has not been compiled yet: run it first" append print ] [ nip write ] if-empty ;
