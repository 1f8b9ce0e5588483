USING: io io.encodings kernel ;
IN: io.encodings.binary

SINGLETON: binary

M: binary <encoder> drop ;
M: binary <decoder> drop ;
