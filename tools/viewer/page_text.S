// The bundled page as one C string, which is empty in a build without it.
    .section .rodata
    .globl cofactor_viewer_page_text
    .hidden cofactor_viewer_page_text
cofactor_viewer_page_text:
#ifdef COFACTOR_PAGE_PATH
    .incbin COFACTOR_PAGE_PATH
#endif
    .byte 0

    .section .note.GNU-stack, "", @progbits
